"""Motions (one hand) and actions (the whole body): describing, teaching and spotting them."""
