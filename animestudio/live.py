"""Telling open pages that something has changed. A message only hurries them, since they also look for themselves."""

import asyncio
import logging
from functools import partial
from typing import Any

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

logger = logging.getLogger(__name__)

_PATIENCE_S = 2


async def tell(group: str, event: dict[str, Any]) -> None:
    layer = get_channel_layer()
    assert layer is not None
    try:
        await asyncio.wait_for(layer.group_send(group, event), _PATIENCE_S)
    except Exception as error:  # noqa: BLE001 (what has been saved must not be reported as failed)
        logger.warning("Could not reach the open pages: %r", error)


def tell_on_commit(group: str, event: dict[str, Any]) -> None:
    transaction.on_commit(partial(async_to_sync(tell), group, event))
