"""Django's settings for the servers that the environment names, or for none."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

# PostgreSQL allows 100 connections unless told otherwise, and a pool opens only those that it needs.
_POOL = {"min_size": 1, "max_size": 16, "timeout": 15, "max_idle": 60}


def check_servers(database_url: str, redis_url: str, s3_url: str) -> None:
    for name, url, schemes, library in (
        ("DATABASE", database_url, ("postgresql://", "postgres://"), "psycopg"),
        ("REDIS", redis_url, ("redis://", "rediss://", "unix://"), "channels_redis"),
        ("S3", s3_url, ("s3://",), "boto3"),
    ):
        if url and not url.startswith(schemes):
            raise SystemExit(f"ANIMESTUDIO_{name}_URL must begin with {schemes[0]}")
        if url and not find_spec(library):
            raise SystemExit(f"ANIMESTUDIO_{name}_URL needs the studio’s extra “servers”. See docs/team.md.")
    if database_url and not redis_url:
        raise SystemExit("ANIMESTUDIO_DATABASE_URL needs ANIMESTUDIO_REDIS_URL, by which machines reach each other.")


def database(url: str, file: Path) -> dict[str, Any]:
    if not url:
        # A transaction that takes the write lock up front waits its turn; one that upgrades later fails at once.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": "PRAGMA journal_mode=WAL"}
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "CONN_MAX_AGE": None, "OPTIONS": options}

    import dj_database_url

    found: dict[str, Any] = dict(dj_database_url.parse(url, conn_health_checks=True))
    # A machine that vanishes in a transaction must not keep its project locked for hours.
    usual = {"pool": _POOL, "connect_timeout": 10, "options": "-c tcp_keepalives_idle=20 -c tcp_keepalives_interval=5"}
    return found | {"OPTIONS": usual | found.get("OPTIONS", {})}


def channel_layer(redis_url: str) -> dict[str, Any]:
    if not redis_url:
        return {"BACKEND": "channels.layers.InMemoryChannelLayer"}
    return {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [redis_url]}}
