"""A step is a handler with its options, in its place in a stage."""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

from msgspec import Struct

from zfse.config.plugin_calls import Contained, calling_plugin, contained
from zfse.config.registry import blame
from zfse.errors import ConfigError, ZfseError
from zfse.files import files_in
from zfse.handlers import Handler, Kind

_PACKAGE = Path(__file__).parent.parent
# The formatter gives zfse's own comments and docstrings these shapes.
_PROSE = re.compile(rb'(?m)(?:^ *|  )#(?: .*)?$|(?:\A|(?<=:\n)) *"""(?s:.*?)"""')


class Step(Struct, frozen=True):
    type: str
    handler: Handler
    options: dict[str, Any]  # defaults included
    weight: float = 1.0  # of a ranker or an indexer
    named: bool = True  # in the config, rather than on by default

    @property
    def source(self) -> Path:
        return self.handler.source

    @property
    def builtin(self) -> bool:
        return self.type.startswith("builtin.")

    @property
    def may_hang(self) -> bool:
        """Whether it runs the user's code, or a regular expression from an option or a file."""
        return not self.builtin or any(_may_hold_pattern(value) for value in self.options.values())

    def build(self, *arguments: Any) -> Any:
        """A callable for a filter or a ranker; for an indexer, its instance on the given database."""
        kind, target = self.handler.kind, self.handler.target
        if isinstance(target, type):
            instance = self._instance(target, arguments)
            built = instance if kind is Kind.INDEXER else instance.__call__
        else:
            built = _with_defaults(target, self.options)
        # Filters are called too often for a wrapper, so their chain looks after them.
        if self.builtin or kind in (Kind.PRE_CRAWL_FILTER, Kind.POST_CRAWL_FILTER):
            return built
        return Contained(built) if kind is Kind.INDEXER else contained(built)

    def _instance(self, target: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if self.builtin:
            return target(*arguments, **self.options)
        try:
            with calling_plugin():
                return target(*arguments, **self.options)
        except ZfseError:
            raise
        except Exception as error:
            raise ConfigError(f"{self.type} does not start: {blame(error, self.source)}") from error

    def files(self) -> list[Path]:
        """The workspace files that its options name."""
        return [value for value in self.options.values() if isinstance(value, Path)]

    def fingerprint(self) -> str:
        """Changes whenever its source, its options or the files that they name do."""
        # A pattern's repr is cut short, and a path's would change when the workspace moves.
        options = {k: _stable(v) for k, v in self.options.items() if not isinstance(v, Path)}
        helpers = [] if self.builtin else sorted(self.source.parent.glob("_*.py"))
        return fingerprint([self.type, repr(options), self.source, *helpers, *self.files()])


def _may_hold_pattern(option: Any) -> bool:
    return isinstance(option, re.Pattern) or (isinstance(option, Path) and option.is_file())


def _stable(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(map(repr, map(_stable, value)))
    if isinstance(value, list | tuple):
        return [_stable(item) for item in value]
    return getattr(value, "pattern", value)


def fingerprint(parts: Iterable[str | Path]) -> str:
    """A short hash of strings and of the content of files and folders."""
    digest = hashlib.blake2b(digest_size=6)
    for part in parts:
        for content in [part.encode()] if isinstance(part, str) else map(_significant, files_in(part)):
            digest.update(content + b"\0")
    return digest.hexdigest()


def _significant(file: Path) -> bytes:
    """A file's content; of zfse's own source, only the code, so that rewording a comment redoes no work."""
    content = file.read_bytes()
    if file.suffix == ".py" and file.is_relative_to(_PACKAGE):
        return b"\n".join(filter(None, _PROSE.sub(b"", content).splitlines()))
    return content


def parameters(handler: Handler) -> dict[str, inspect.Parameter]:
    """A handler's options: all but the arguments that zfse itself passes."""
    found = list(inspect.signature(handler.target).parameters.values())[handler.arguments :]
    return {p.name: _evaluated(p, handler) for p in found if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)}


def _evaluated(option: inspect.Parameter, handler: Handler) -> inspect.Parameter:
    # Only options are evaluated, since the other annotations may name types that are imported for checking alone.
    if not isinstance(option.annotation, str):
        return option
    try:
        return option.replace(annotation=eval(option.annotation, vars(sys.modules[handler.target.__module__])))
    except NameError as error:
        raise ConfigError(f"{handler.source.name}: the option {option.name} of {handler.name}: {error}.") from None


def _with_defaults(function: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
    if not isinstance(function, FunctionType) or function.__code__.co_kwonlyargcount != len(options):
        return partial(function, **options)
    # A filter runs once per name in a zone, and a call through partial() takes three times as long.
    bound = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    bound.__kwdefaults__ = options
    return bound
