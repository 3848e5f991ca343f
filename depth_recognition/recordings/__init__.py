"""Bags, clips and folders of PNGs, read as streams of frames."""
