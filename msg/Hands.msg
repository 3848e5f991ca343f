std_msgs/Header header  # the depth image's
Hand[] hands            # nearest first
