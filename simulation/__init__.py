"""Simulated people, rooms and depth sensors: the source of all shipped weights."""
