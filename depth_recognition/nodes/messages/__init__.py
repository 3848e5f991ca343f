"""The core's types to and from messages."""
