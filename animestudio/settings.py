"""Settings, read from the environment. Importing them writes nothing, so commands run without a data folder."""

import os
import secrets
from pathlib import Path

from django.http.request import split_domain_port
from platformdirs import user_data_path

from animestudio.public import checked_key, origin_of, proxies_in
from animestudio.servers import channel_layer, check_servers, database

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries static/ and templates/ inside the package; a checkout has them beside it.
ASSETS_DIR = _PACKAGE if (_PACKAGE / "static").is_dir() else _PACKAGE.parent

HOME = Path(os.environ.get("ANIMESTUDIO_HOME") or user_data_path("animestudio", appauthor=False)).expanduser().resolve()
CACHE_DIR = HOME / "cache"
CACHE_BYTES = float(os.environ.get("ANIMESTUDIO_CACHE_GB") or 20) * 2**30
MEDIA_ROOT = HOME / "media"

# With all three, any number of machines can serve one studio.
DATABASE_URL = os.environ.get("ANIMESTUDIO_DATABASE_URL", "")
REDIS_URL = os.environ.get("ANIMESTUDIO_REDIS_URL", "")
S3_URL = os.environ.get("ANIMESTUDIO_S3_URL", "")
check_servers(DATABASE_URL, REDIS_URL, S3_URL)

# Until the first start saves a key, nothing signed with it outlives the process.
SECRET_KEY_FILE = HOME / "secret-key"
SECRET_KEY_IS_GIVEN = bool(os.environ.get("ANIMESTUDIO_SECRET_KEY"))
SECRET_KEY = checked_key(os.environ.get("ANIMESTUDIO_SECRET_KEY", "")) or (
    SECRET_KEY_FILE.read_text() if os.access(SECRET_KEY_FILE, os.R_OK) else secrets.token_urlsafe(50)
)
DEBUG = False

# Where other people reach the studio. `start --host` adds this machine's addresses.
PUBLIC_URL = origin_of(os.environ.get("ANIMESTUDIO_URL", ""))
_public_host = PUBLIC_URL.partition("://")[2]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, split_domain_port(_public_host)[:1])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

# An https address means that a proxy speaks TLS for the studio. Only a proxy named here can say who is calling.
HTTPS = PUBLIC_URL.startswith("https://")
PROXIES = proxies_in(os.environ.get("ANIMESTUDIO_PROXY") or ("127.0.0.1, ::1" if HTTPS else ""))
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
if HTTPS:
    # From anyone, since whoever forges it exposes only their own connection.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _public_host
    SECURE_REDIRECT_EXEMPT = [r"^health$"]
    # Browsers' preload lists, which are hard to leave, take only hosts that promise a year.
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_REFERRER_POLICY = "strict-origin"  # A one-time link must not reach a proxy's log as a referrer.

MAX_UPLOAD_BYTES = 256 * 2**20
MAX_STRANGER_BYTES = 64 * 2**10
MAX_SOCKET_MESSAGE_BYTES = 2**20

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "animestudio",
    "animestudio.projects",
    "animestudio.bin",
    "animestudio.pictures",
    "animestudio.jobs",
    "animestudio.uploads",
    "animestudio.upkeep",
    "animestudio.api",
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
API_ROUTERS = ["interp.api.router", "tagging.api.router", "posematch.api.router"]
SERVICES = {
    "pictures_tagged": "tagging.services.pictures_tagged",
    "landmarks_of": "posematch.services.landmarks_of",
    "cut_layers": "interp.cuts.services.cut_layers",
    "add_key": "interp.cuts.services.add_key",
}
# Each is given the first owner's project, to fill.
SAMPLES = [
    "interp.sample.add_sample_spans",
    "interp.cuts.sample.add_sample_cut",
    "tagging.sample.add_sample_tags",
    "posematch.sample.add_sample_figures",
]
CHANNEL_LAYERS = {"default": channel_layer(REDIS_URL)}

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "animestudio.inputs.InputMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "animestudio.outages.OutageMiddleware",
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

DATABASES = {"default": database(DATABASE_URL, HOME / "studio.sqlite3")}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "projects:list"
LOGOUT_REDIRECT_URL = "sign_in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "animestudio.projects.signals.PasswordWatcher"},
]
# Every port of a host shares its cookies, so Django's default names would clash with other local apps.
SESSION_COOKIE_NAME = "animestudio_session"
CSRF_COOKIE_NAME = "animestudio_csrf"

USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "animestudio.logs.Discreet",
            "format": "%(asctime)s %(levelname)s [%(process)d] %(name)s: %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "animestudio": {"level": "INFO"}},
}
