"""Carries a whole workspace, unfinished work included, in one zip file."""

from zfse.upkeep.backup.restoring import restore
from zfse.upkeep.backup.saving import backup

__all__ = ["backup", "restore"]
