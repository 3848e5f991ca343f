std_msgs/Header header  # the depth image's
Person[] people
