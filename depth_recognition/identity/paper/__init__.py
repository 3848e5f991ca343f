"""Bondi, Pala, Seidenari, Berretti and Del Bimbo 2016. docs/papers.md lists our choices."""
