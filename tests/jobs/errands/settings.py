from animestudio.settings import *  # noqa: F403
from animestudio.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.jobs.errands"]
