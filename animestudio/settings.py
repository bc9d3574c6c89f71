"""Settings, read from the environment. Importing them writes nothing, so commands run without a data folder."""

import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries static/ and templates/ inside the package; a checkout has them beside it.
ASSETS_DIR = _PACKAGE.parent if (_PACKAGE.parent / "manage.py").exists() else _PACKAGE

HOME = Path(os.environ.get("ANIMESTUDIO_HOME") or user_data_path("animestudio", appauthor=False)).expanduser().resolve()
CACHE_DIR = HOME / "cache"
MEDIA_ROOT = HOME / "media"

# Until the first start saves this key, nothing signed with it outlives the process.
SECRET_KEY_FILE = HOME / "secret-key"
SECRET_KEY = SECRET_KEY_FILE.read_text() if os.access(SECRET_KEY_FILE, os.R_OK) else secrets.token_urlsafe(50)
DEBUG = False

# Where other people reach the studio. `start --host` adds this machine's addresses.
PUBLIC_URL = os.environ.get("ANIMESTUDIO_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public_host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(_public_host)

MAX_UPLOAD_BYTES = 256 * 2**20
MAX_SOCKET_MESSAGE_BYTES = 2**20

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "animestudio",
    "animestudio.projects",
    "animestudio.pictures",
    "animestudio.jobs",
    "interp",
    "interp.cuts",
    "interp.footage",
    "tagging",
    "posematch",
]
ROOT_URLCONF = "animestudio.urls"
SOCKET_ROUTES = [
    "animestudio.jobs.routing.websocket_urlpatterns",
    "interp.routing.websocket_urlpatterns",
    "interp.cuts.routing.websocket_urlpatterns",
    "tagging.routing.websocket_urlpatterns",
    "posematch.routing.websocket_urlpatterns",
]
SERVICES = {
    "pictures_tagged": "tagging.services.pictures_tagged",
    "landmarks_of": "posematch.services.landmarks_of",
    "cut_layers": "interp.cuts.services.cut_layers",
    "add_key": "interp.cuts.services.add_key",
}
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]
STATIC_URL = "/static/"

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "studio.sqlite3",
        # A transaction that takes the write lock up front waits its turn; one that upgrades later fails at once.
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": "PRAGMA journal_mode=WAL"},
    },
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
STORAGES = {"default": {"BACKEND": "animestudio.files.AtomicStorage", "OPTIONS": {"allow_overwrite": True}}}

LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "projects:list"
LOGOUT_REDIRECT_URL = "sign_in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Every port of a host shares its cookies, so Django's default names would clash with other local apps.
SESSION_COOKIE_NAME = "animestudio_session"
CSRF_COOKIE_NAME = "animestudio_csrf"

USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
