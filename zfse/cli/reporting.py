"""Shows logs and progress: a live line on a terminal, plain periodic lines elsewhere, and a rotating file."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from zfse import progress
from zfse.cli.terminal import plain
from zfse.config import Config, General
from zfse.progress import Stage

_LOG_BYTES = 5_000_000
_OLD_LOGS = 2
_BRIEF = 0.5  # seconds; a stage that is over sooner is not worth a line
_BAR = 20


@contextmanager
def reporting(config: Config | None = None, *, log_file: bool = False) -> Iterator[None]:
    general = config.general if config else General()
    console = _Console()
    console.setLevel(logging.INFO if general.log_console else logging.WARNING)
    console.addFilter(_Throttle(0 if console.live else general.metric_output_per_seconds or float("inf")))
    handlers: list[logging.Handler] = [console]
    if config and log_file and general.log_file:
        handlers.append(_log_file(config))
    loggers = (logging.getLogger("zfse"), progress.log)
    loggers[0].setLevel(logging.INFO)
    for logger in loggers:
        logger.handlers += handlers
    try:
        yield
    finally:
        for handler in handlers:
            for logger in loggers:
                logger.removeHandler(handler)
            handler.close()


def _log_file(config: Config) -> logging.Handler:
    from logging.handlers import RotatingFileHandler

    config.paths.cache.mkdir(parents=True, exist_ok=True)
    file = RotatingFileHandler(config.paths.log, "a", _LOG_BYTES, _OLD_LOGS, "utf-8")
    file.setFormatter(_OneLine("%(asctime)s %(levelname)s %(message)s"))
    file.addFilter(_Throttle(config.general.metric_output_per_seconds or float("inf")))
    return file


class _OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return plain(super().formatMessage(record))


class _Throttle(logging.Filter):
    def __init__(self, seconds: float) -> None:
        self._seconds, self._last = seconds, 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        stage = record.msg
        if not isinstance(stage, Stage) or stage.finished:
            return True
        if min(stage.seconds, record.created - self._last) < self._seconds:
            return False
        self._last = record.created
        return True


class _Console(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.live = sys.stderr.isatty()
        self.setFormatter(_OneLine())

    def emit(self, record: logging.LogRecord) -> None:
        stage, text = record.msg, self.format(record)
        if not isinstance(stage, Stage):
            text = click.style(f"{text}\n", fg="yellow" if record.levelno >= logging.WARNING else None)
        elif stage.finished:
            text = f"{text}\n" if stage.seconds >= _BRIEF and stage.done else ""
        elif self.live:
            # With wrapping off, a long line cannot scroll the screen.
            text = f"\x1b[?7l{_bar(stage)}{text}\x1b[?7h"
        else:
            text += "\n"
        with suppress(OSError):  # The terminal may be gone with its ssh connection.
            click.echo(f"\r\x1b[K{text}" if self.live else text, err=True, nl=False)


def _bar(stage: Stage) -> str:
    if not stage.total:
        return ""
    filled = min(_BAR * stage.done // stage.total, _BAR)
    return click.style("━" * filled, fg="green") + click.style("━" * (_BAR - filled), dim=True) + " "
