# One person's box of the depth image. Depth outside the box is 0.
Skeleton skeleton
sensor_msgs/Image depth  # 16UC1 millimetres; empty if only joints are known
float64[4] intrinsics    # fx, fy, cx, cy of this crop
