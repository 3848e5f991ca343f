"""Everyone who is known: enrolled on disk, and strangers in memory."""
