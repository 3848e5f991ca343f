"""Bags, clips and folders of pictures, read as streams of frames."""
