std_msgs/Header header    # the depth image's
string settings           # JSON: those of the pose model
Hand[] hands
Descriptor[] descriptors  # for each hand that has a patch, one for each distinct settings
