"""An app of small tasks, installed only in the studios that the job tests start."""
