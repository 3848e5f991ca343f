"""Bondi, Pala, Seidenari, Berretti and Del Bimbo 2016. docs/identity.md lists our choices."""
