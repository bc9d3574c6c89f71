from django.dispatch import Signal

# Sent with `project`. Each receiver answers with the SHA-256s of the pictures that it needs, and what needs each.
asking_for_uses = Signal()
