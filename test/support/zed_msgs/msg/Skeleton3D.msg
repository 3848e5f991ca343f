Keypoint3D[70] keypoints
