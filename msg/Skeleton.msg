# One person. Missing joints are left out; the three lists run in step.
uint32 track_id                  # lasts while the person is in view; never 0
string posture                   # standing, sitting, crouching, lying or unknown
string[] names                   # head, neck, spine, pelvis, left_shoulder, ... right_foot
geometry_msgs/Point[] positions  # metres, in the depth image's optical frame
float64[] confidences            # the chance that the joint is within 10 cm
geometry_msgs/Vector3 velocity   # of the trunk in m/s, in that frame's axes; relative to fixed_frame if one is set
geometry_msgs/Vector3 facing     # the unit vector out of the chest; zero if the trunk's joints are missing
