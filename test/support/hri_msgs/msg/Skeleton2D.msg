std_msgs/Header header
NormalizedPointOfInterest2D[] skeleton
