from django.dispatch import Signal

# Sent with `project` and `user` once the first account and its empty "Sample" project are committed.
sample_project_created = Signal()
