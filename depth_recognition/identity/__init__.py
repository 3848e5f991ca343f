"""Who someone is, from the shape of their face and body."""
