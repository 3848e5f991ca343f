"""Finding hands in depth and cutting them out."""
