std_msgs/Header header    # the depth image's
Skeleton[] skeletons
Descriptor[] descriptors  # one for each skeleton; none if the action model reads joints alone
