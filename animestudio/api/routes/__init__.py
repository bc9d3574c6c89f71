"""The sections of the API that belong to no one app."""
