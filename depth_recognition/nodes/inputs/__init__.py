"""What the nodes take from outside: cameras, other trackers, TF and taught labels."""
