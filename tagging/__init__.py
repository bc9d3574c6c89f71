"""A hierarchical tagger that a team trains and reviews together."""
