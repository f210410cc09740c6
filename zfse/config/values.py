"""Checks a TOML table against type annotations, for settings and handler options alike."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args, get_origin

import msgspec

from zfse.errors import ConfigError, did_you_mean

_TOML_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text in quotes",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


def checked(table: Mapping[str, Any], types: Mapping[str, Any], place: str, noun: str, root: Path) -> dict[str, Any]:
    """The table's values as their annotated types. A `Path` is taken from the workspace's root."""

    def special(kind: type, value: Any) -> Any:
        if not isinstance(value, str):
            raise TypeError("Expected `str`")
        if kind is Path:
            return root / value
        if (get_origin(kind) or kind) is re.Pattern:
            try:
                return re.compile(value)
            except re.error as error:
                raise ValueError(f"not a regular expression ({error})") from None
        raise TypeError(f"TOML has no values of the type {kind}")

    values = {}
    for key, value in table.items():
        if key not in types:
            raise ConfigError(f'{place} has no {noun} "{key}".{did_you_mean(key, types)}')
        try:
            values[key] = msgspec.convert(value, types[key], strict=False, dec_hook=special)
        except (msgspec.ValidationError, TypeError) as error:
            shown = msgspec.json.encode(value).decode()
            raise ConfigError(f"{place}: {key} = {shown:.80}: {_in_words(str(error), value, types[key])}") from None
    return values


def _in_words(problem: str, value: Any, kind: Any) -> str:
    if problem.startswith("Invalid enum value"):
        choices = [choice for choice in get_args(kind) if isinstance(choice, str)]
        return f"not a known value.{did_you_mean(str(value), choices)}"
    problem = re.sub(r", got `[^`]*`| - at `.*`", "", problem).replace("Expected", "expected")
    return re.sub(r"`(\w+)[^`]*`", lambda word: _TOML_WORDS.get(word[1], word[1]), problem) + "."
