"""Each is sent within the project's turn, so a receiver that raises BinError leaves everything as it was."""

from django.dispatch import Signal

# Sent by a model, with `project`, the `deletion`, and its `rows` of that model. `leaving` is False for a restore.
moving = Signal()
# Sent with the `deletions`, by id, whose rows are about to be deleted for good.
emptying = Signal()
# Sent with `project` once things have been deleted for good.
emptied = Signal()
