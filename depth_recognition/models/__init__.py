"""The model file format and the shipped weights."""
