"""The visualizer's outputs."""
