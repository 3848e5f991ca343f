"""The depth-recognition command."""
