"""`/health`, for a proxy or a monitor. It needs no sign-in, so it says only which parts work."""

import logging
import shutil
from collections.abc import Callable
from threading import Lock

from cachetools import TTLCache, cached
from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from animestudio.jobs.models import Worker
from animestudio.jobs.queues import waiting_in
from animestudio.jobs.registry import QUEUES
from animestudio.upkeep import pairing
from animestudio.upkeep.models import Identity

logger = logging.getLogger(__name__)

LEAST_FREE_BYTES = 50 * 2**20

_CHECKS: dict[str, Callable[[], bool]] = {
    "database": Identity.objects.exists,
    "queue": lambda: waiting_in("cpu") >= 0,
    "storage": lambda: pairing.mark() is not None,
    "disk": lambda: shutil.disk_usage(settings.HOME).free >= LEAST_FREE_BYTES,
}


@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """A missing worker is reported, but is no reason to stop sending people here."""
    checks, workers = report()
    ok = all(checks.values())
    return JsonResponse({"ok": ok, **checks, "workers": workers}, status=200 if ok else 503)


@cached(TTLCache(1, 1), lock=Lock())
def report() -> tuple[dict[str, bool], dict[str, bool]]:
    checks = {name: _passes(name, check) for name, check in _CHECKS.items()}
    served = set(Worker.living().values_list("queue", flat=True)) if checks["database"] else set()
    return checks, {queue: queue in served for queue in QUEUES}


def _passes(name: str, check: Callable[[], bool]) -> bool:
    try:
        return check()
    except Exception as error:  # noqa: BLE001 (each server's library fails in its own ways)
        logger.error("The %s failed its health check: %r", name, error)
        return False
