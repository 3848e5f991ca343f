"""Depth frames, intrinsics, encodings and skeletons."""
