# Someone in view.
string VERIFYING=verifying    # just arrived, or the name is withheld after contact or occlusion
string RECOGNISED=recognised
string UNKNOWN=unknown

uint32 track_id
string state
string person                 # the enrolled name; empty unless recognised
float64 confidence            # in that name
uint32 stranger_id            # 0 unless unknown; a stranger who returns gets the same one
geometry_msgs/Point position  # the trunk, in metres in the depth image's optical frame
