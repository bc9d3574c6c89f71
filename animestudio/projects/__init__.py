"""Accounts, projects, members and the one permission check."""
