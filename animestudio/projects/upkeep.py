from django.utils import timezone

from animestudio.projects.models import Invitation
from animestudio.upkeep import tidies


@tidies
def forget_expired_invitations() -> None:
    Invitation.objects.filter(expires__lt=timezone.now()).delete()
