"""The H3DF paper's own methods."""
