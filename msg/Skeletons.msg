std_msgs/Header header  # the depth image's
Skeleton[] skeletons
float64 roll            # radians that the world is turned clockwise in the image
