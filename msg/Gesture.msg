# An event. A motion or action gives one. A pose gives one once it has been held, and one more
# when it is released.
string LOWERED=lowered          # the hand moved on or changed shape
string HAND_LOST=hand_lost      # the hand vanished while it held the pose
string CAMERA_LOST=camera_lost  # frames stopped, or the recording ended

std_msgs/Header header  # of the depth image that settled the event
string task             # pose, motion or action
string label
float64 confidence
builtin_interfaces/Time start
builtin_interfaces/Time end
geometry_msgs/Point position  # the hand, or the chest if the side is both; in header.frame_id
string side                   # the person's left or right, both, or unknown
uint32 track_id               # 0 if no body was seen
bool released
string release_reason
string person                 # their name; empty unless they are recognised
float64 person_confidence
geometry_msgs/Vector3 direction  # for `point`, the unit vector of a ray from position; else zero
