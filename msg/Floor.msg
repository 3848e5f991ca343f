# Where the floor is, seen from the camera. If it is not known, the numbers are NaN.
std_msgs/Header header    # the depth image's
bool known                # false if no floor is in view and no fixed_frame tells where it is
float64 height            # metres from the floor up to the camera
float64 pitch             # radians that the camera looks down
float64 roll              # radians that the world is turned clockwise in the image
geometry_msgs/Vector3 up  # the floor's unit normal in the optical frame
