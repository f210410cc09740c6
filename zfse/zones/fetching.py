"""`zfse zones download`: fetches zones into zone-files/ from the source that the user chose."""

import os
from collections.abc import Callable, Iterable
from functools import cache

from zfse.config import Paths
from zfse.errors import UsageError, ZfseError
from zfse.names import ascii_name
from zfse.store import open_store, zones
from zfse.zones.downloads import Download, alone_in

# Is told the CZDS user name and password as far as the environment has them, and gives both.
AskLogin = Callable[[str | None, str | None], tuple[str, str]]


def download(
    paths: Paths,
    names: Iterable[str] = (),
    *,
    axfr: str | None = None,
    tsig: str | None = None,
    common_crawl: bool = False,
    force: bool = False,
    ask_login: AskLogin | None = None,
) -> list[str]:
    """From CZDS, or else from the server `axfr` or from Common Crawl. Gives a message for each zone that failed."""
    apexes = [_apex(name) for typed in names for name in typed.split(",") if name]
    if axfr and not apexes:
        raise UsageError("Name the zone to transfer, as in `zfse zones download se --axfr zonedata.iis.se`.")
    if common_crawl and axfr:
        raise UsageError("Choose one of --axfr and --common-crawl.")
    if common_crawl and not apexes:
        raise UsageError("Name the top-level domains, as in `zfse zones download de fr --common-crawl`.")
    with alone_in(paths.zone_files):
        if common_crawl:
            from zfse.zones.common_crawl import download_names

            return download_names(paths.zone_files, apexes, force=force)
        if axfr:
            return _transfer(paths, apexes, axfr, tsig)
        return _from_czds(paths, apexes, force, ask_login)


def _apex(typed: str) -> str:
    apex = ascii_name(typed.strip().removeprefix("."))
    if not apex:
        raise UsageError(f'"{typed:.80}" is not the name of a zone. Write one such as "dev".')
    return apex


def _transfer(paths: Paths, apexes: list[str], server: str, tsig: str | None) -> list[str]:
    from zfse.zones.axfr import transfer

    problems = []
    for apex in apexes:
        try:
            transfer(Download(paths.zone_files, apex), server, tsig)
        except UsageError:
            raise
        except ZfseError as error:
            problems.append(str(error))
    return problems


def _from_czds(paths: Paths, apexes: list[str], force: bool, ask_login: AskLogin | None) -> list[str]:
    from zfse.zones.czds import Czds
    from zfse.zones.czds_download import download_zones

    user = os.environ.get("ZFSE_CZDS_USERNAME") or None
    password = os.environ.get("ZFSE_CZDS_PASSWORD") or None

    @cache
    def credentials() -> tuple[str, str]:
        if user and password:
            return user, password
        if ask_login:
            return ask_login(user, password)
        raise UsageError("Set ZFSE_CZDS_USERNAME and ZFSE_CZDS_PASSWORD to your login for https://czds.icann.org.")

    with open_store(paths.store) as store:
        removed = {zone.apex for zone in zones.every(store) if zone.removed}
    czds = Czds(paths.cache / "czds-token", credentials, user)
    return download_zones(czds, paths.zone_files, apexes, unwanted=removed, force=force)
