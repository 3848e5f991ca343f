# Each frame's raw verdicts, for displays and tuning. Act on `gestures` instead.
std_msgs/Header header  # the depth image's
HandPose[] poses        # in the order of `hands`
