string APPEARED=appeared
string RECOGNISED=recognised
string UNKNOWN=unknown
string CORRECTED=corrected  # what was said of this track no longer holds; this does
string LEFT=left

std_msgs/Header header  # of the depth image that settled the event
string event
uint32 track_id
string person                 # the enrolled name, or empty
float64 confidence            # in that name
uint32 stranger_id            # an anonymous id, or 0
string previous               # the name that a correction takes back
geometry_msgs/Point position  # the trunk, in metres in header.frame_id
