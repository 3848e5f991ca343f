"""Classifiers, pose models, and events from a stream of hands."""
