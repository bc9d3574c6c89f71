from animestudio.settings import *  # noqa: F403
from animestudio.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.services"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
STRETCH = 16
