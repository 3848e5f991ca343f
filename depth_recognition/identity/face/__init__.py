"""Faces: found, aligned and embedded."""
