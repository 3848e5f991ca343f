std_msgs/Header header    # the depth image's
string settings           # JSON; a classifier refuses settings other than its model's
Hand[] hands
Descriptor[] descriptors  # one for each hand that has a patch
