"""A project's FILM models, and fine-tuning them on its own footage."""
