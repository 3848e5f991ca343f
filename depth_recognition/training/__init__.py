"""Training and evaluating on labelled recordings."""
