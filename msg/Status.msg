# Whether gestures can be seen now. It comes four times a second; silence means that they cannot.
string NO_FRAMES=no_frames    # no usable depth is arriving
string NODE_DOWN=node_down    # a node has died, hangs or has not started yet
string BLIND=blind            # the frames have no depth, or none that makes sense
string DEPTH_UNIT=depth_unit
string INTRINSICS=intrinsics
string ROLL=roll
string STAMPS=stamps

std_msgs/Header header  # when it was sent, by the node's clock
bool ready
string reason           # one of the above; empty if ready
string message          # the cause and its remedy, for people to read
