from django.utils import timezone

from animestudio.projects.models import Guess, Invitation, Reset
from animestudio.projects.throttling import WINDOW
from animestudio.upkeep import tidies


@tidies
def forget_expired_links() -> None:
    Invitation.objects.filter(expires__lt=timezone.now()).delete()
    Reset.objects.filter(expires__lt=timezone.now()).delete()


@tidies
def forget_old_guesses() -> None:
    Guess.objects.filter(made__lt=timezone.now() - WINDOW).delete()
