"""The tag files that people have, and the ones that other programs want."""
