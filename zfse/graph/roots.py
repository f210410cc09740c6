"""roots.txt: the sites that the user loves."""

from pathlib import Path

from zfse.files import entries


def read_roots(path: Path) -> list[str]:
    return [entry if "://" in entry else f"https://{entry}" for _, entry in entries(path)]
