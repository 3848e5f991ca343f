float32[3] kp
