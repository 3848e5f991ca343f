"""What the launch files share. It imports none of the heavy libraries unless it must."""
