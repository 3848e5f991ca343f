std_msgs/Header header  # the depth image's
Body[] bodies
