std_msgs/Header header  # the depth image's
Body[] bodies
float64 roll            # radians that the world is turned clockwise in the image
