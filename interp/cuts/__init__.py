"""Whole cuts: layers of keys, their exposure sheet, and the files that studios exchange."""
