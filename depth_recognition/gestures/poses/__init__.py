"""Held hand shapes."""
