"""Writes cache/ranking/output.txt."""

from collections.abc import Iterable
from pathlib import Path

from zfse.files import json_line, replacing
from zfse.search.api import Result


def save(results: Iterable[Result], path: Path) -> None:
    with replacing(path) as file:
        file.writelines(json_line(result.as_json()) for result in results)
