"""Describes the handlers to the user, from their signatures and docstrings."""

import inspect
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from zfse.config.loader import Config
from zfse.config.steps import parameters
from zfse.handlers import Kind


class HandlerHelp(msgspec.Struct, frozen=True):
    type: str
    table: str  # of config.toml
    help: str
    options: dict[str, str | None]  # each default as TOML; None if the option is required
    active: bool


def catalogue(config: Config) -> list[HandlerHelp]:
    active = {step.type for step in config.steps}
    return [
        HandlerHelp(
            name,
            kind.value,
            inspect.cleandoc(handler.target.__doc__ or ""),
            {option: None if p.default is p.empty else _toml(p.default) for option, p in parameters(handler).items()},
            name in active,
        )
        for kind in Kind
        for name, handler in config.handlers.items()
        if handler.kind is kind
    ]


def _toml(value: Any) -> str:
    match value:
        case None:
            return "(unset)"
        case re.Pattern():
            return f"'{value.pattern}'"
        case Mapping():
            return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
        case list() | tuple() | set() | frozenset():
            return f"[{', '.join(map(_toml, value))}]"
    return msgspec.json.encode(value, enc_hook=str).decode()
