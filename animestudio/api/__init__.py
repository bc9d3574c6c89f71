"""The JSON API for pipelines, and its tokens."""
