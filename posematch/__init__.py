"""Landmarks on figures, their shape model, and search by pose."""
