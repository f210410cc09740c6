"""What the machine can afford."""

import logging
import resource
from contextlib import suppress

from zfse.crawl.net.address_client import CONNECTIONS_PER_VISIT

log = logging.getLogger(__name__)

_FILES_PER_SLOT = CONNECTIONS_PER_VISIT + 6  # and an idle one, and a DNS question sent three times, with two controls
_OTHER_FILES = 64


def affordable_concurrency(wanted: int) -> int:
    """Raise the open-file limit as far as needed, or else lower the concurrency."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = wanted * _FILES_PER_SLOT + _OTHER_FILES
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return wanted
    with suppress(ValueError, OSError):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (needed if hard == resource.RLIM_INFINITY else min(needed, hard), hard)
        )
    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    affordable = max((allowed - _OTHER_FILES) // _FILES_PER_SLOT, 1)
    if affordable < wanted:
        message = "This process may open only %d files, so it makes %d connections at once, not %d. Raise `ulimit -n`."
        log.warning(message, allowed, affordable, wanted)
    return affordable
