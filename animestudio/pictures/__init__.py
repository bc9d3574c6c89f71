"""Reading, writing and keeping pictures. `reader` and `writer` work without Django."""
