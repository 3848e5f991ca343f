"""Thin rclpy wrappers: the only part of the package that imports ROS."""
