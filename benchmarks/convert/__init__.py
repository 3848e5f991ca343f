"""Public data sets, from their original files to clips. docs/papers.md lists those files."""
