"""The pages, and the JSON that their scripts exchange."""
