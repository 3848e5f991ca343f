string label        # the best one; empty if the hand was not judged
float64 confidence
bool accepted       # false means "unknown"
geometry_msgs/Point position
string side
uint32 track_id
