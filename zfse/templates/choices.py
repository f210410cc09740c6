"""templates.txt: the groups that the owner drops or keeps."""

import re
from pathlib import Path
from typing import Literal

from zfse.errors import UsageError
from zfse.files import entries, lines_of, write_lines

Choice = Literal["drop", "keep"]

_ID = re.compile(r"[0-9a-f]{16}")
_CHOICES: dict[str, Choice] = {"drop": "drop", "keep": "keep"}


def id_of(shape: int) -> str:
    return shape.to_bytes(8, signed=True).hex()


def shape_of(typed: str) -> int | None:
    """None if this is not a group's id."""
    digits = typed.strip().lower()
    return int.from_bytes(bytes.fromhex(digits), signed=True) if _ID.fullmatch(digits) else None


def read_choices(path: Path) -> dict[int, Choice]:
    """By shape. Of two lines about one group, the later holds."""
    return dict(_lines(path).values())


def write_choice(path: Path, shape: int, choice: Choice | None, example: str) -> None:
    """Every line about another group stays as the user wrote it."""
    outdated = {number for number, (other, _) in _lines(path).items() if other == shape}
    lines = [line for number, line in enumerate(lines_of(path), 1) if number not in outdated]
    if choice:
        lines.append(f"{choice} {id_of(shape)}" + f"  # as on {example}" * bool(example))
    if choice or outdated:
        write_lines(path, lines)


def _lines(path: Path) -> dict[int, tuple[int, Choice]]:
    found = {}
    for number, entry in entries(path):
        word, *rest = entry.lower().split()
        shape = shape_of(" ".join(rest))
        if word not in _CHOICES or shape is None:
            raise UsageError(
                f'{path.name}, line {number}: "{entry:.80}" is not "drop" or "keep" with an id from `zfse templates`.'
            )
        found[number] = shape, _CHOICES[word]
    return found
