"""Looking after a studio: its health, its backups, and clearing out what nothing needs."""

from animestudio.upkeep.registry import Unsettled, keeps, tidies

__all__ = ["Unsettled", "keeps", "tidies"]
