"""Teaching a running system: recording takes, and learning from them in another process."""
