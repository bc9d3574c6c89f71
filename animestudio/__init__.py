"""What the three apps share: accounts, projects, pictures and jobs."""
