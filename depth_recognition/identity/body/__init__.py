"""Bodies: their shape, and their joints."""
