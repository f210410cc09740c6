"""Downloads approved zones from CZDS, once a day each."""

import logging
import time
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from zfse.errors import UsageError, ZfseError, did_you_mean
from zfse.progress import duration
from zfse.zones.czds import AccountError, Czds
from zfse.zones.downloads import Download, Memo
from zfse.zones.resuming import Broken, Refused, fetch

log = logging.getLogger(__name__)

_DAY = 23 * 3_600  # A daily timer that fires a little early must not lose a day.
_OUTAGE = 2  # zones in a row whose every try fails; going on would take minutes for each of the others


def download_zones(
    czds: Czds, folder: Path, apexes: Sequence[str], *, unwanted: Collection[str] = (), force: bool = False
) -> list[str]:
    """Fetch these zones, or with none named all approved ones but the unwanted. Gives a message for each failure."""
    links, problems = None if apexes else czds.links(), []
    if links == {}:
        raise ZfseError("CZDS has approved no zone for this account yet. Request some at https://czds.icann.org.")
    broken = 0
    for apex in dict.fromkeys(apexes or [apex for apex in links or () if apex not in unwanted]):
        download = Download(folder, apex)
        age = time.time() - download.memo.started_at
        if not force and download.memo.finished and age < _DAY:
            log.info(f"{apex} was downloaded {duration(age)} ago, and ICANN allows one download a day.")
            continue
        links = czds.links() if links is None else links
        if apex not in links:
            advice = did_you_mean(apex, links) if len(links) < 20 else ""
            problems.append(f"{apex} is not approved for you. Request it at https://czds.icann.org.{advice}")
            continue
        try:
            _fetch(czds, links[apex], download)
            log.info(f"Saved {download.target.name}.")
            broken = 0
        except ZfseError as error:
            problems.append(str(error))
            broken = broken + 1 if isinstance(error, Broken) else 0
            if _concerns_all(error) or broken == _OUTAGE:
                break
    return problems


def _concerns_all(error: ZfseError) -> bool:
    return isinstance(error, AccountError | UsageError) or (isinstance(error, Refused) and error.status in (401, 429))


def _fetch(czds: Czds, url: str, download: Download) -> None:
    started_at = time.time()
    fetch(partial(czds.get, url, download.name), download)
    download.install()
    download.memo = Memo(finished=True, started_at=started_at)
    download.remember()
