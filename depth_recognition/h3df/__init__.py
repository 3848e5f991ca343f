"""The Histogram of 3D Facets (Zhang and Tian, 2015)."""
