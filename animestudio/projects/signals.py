from django.dispatch import Signal

# Sent with `project` and `user` once the first account and its empty "Sample" project are committed.
sample_project_created = Signal()

# Sent with `user` in the transaction of a reset, after which nothing from before it may still let anyone in.
password_was_reset = Signal()
