"""Telling when the input is plainly wrong, and what would mend it."""
