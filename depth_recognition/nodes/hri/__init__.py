"""The parts of the ROS4HRI bridge."""
