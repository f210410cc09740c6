"""Finds handlers: the built-in ones, those in plugins/, and those of installed packages."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from zfse.config.plugin_calls import calling_plugin, plugin_print
from zfse.errors import ConfigError
from zfse.handlers import Handler

BUILT_IN = Path(__file__).parent.parent / "builtin"


def discover(plugins: Path) -> dict[str, Handler]:
    """Every handler, by the `type` that names it in the config."""
    found: dict[str, Handler] = {}
    for prefix, module in _modules(plugins):
        for value in list(vars(module).values()):
            handler = getattr(value, "__dict__", {}).get("__zfse_handler__")
            # A handler that a plugin merely imports from zfse stays a built-in one.
            if handler is None or (prefix == "plugin" and handler.target.__module__.startswith("zfse.")):
                continue
            name = f"{prefix}.{handler.name}"
            if found.setdefault(name, handler) is not handler:
                files = " and ".join(h.source.name for h in (found[name], handler))
                raise ConfigError(f"{files} both define {name}. Rename one.")
    return found


def blame(error: BaseException, file: Path) -> str:
    """`mine.py, line 7: KeyError: 'x'`, at the last line of that file which the error passed."""
    if isinstance(error, SyntaxError) and error.filename == str(file):
        return f"{file.name}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(file)]
    place = f"{file.name}, line {lines[-1]}" if lines else file.name
    return f"{place}: {type(error).__name__}: {' '.join(str(error).split()):.200}"


def _modules(plugins: Path) -> Iterator[tuple[str, ModuleType]]:
    for file in _python_files(BUILT_IN):
        yield "builtin", import_module(f"zfse.builtin.{file.stem}")
    for module in _installed():
        yield "plugin", module
    with _importing_from(plugins):
        loaded = [_execute(file) for file in _python_files(plugins)]
    for module in loaded:
        yield "plugin", module


@contextmanager
def _importing_from(plugins: Path) -> Iterator[None]:
    """Lets a plugin `import _shared`, and get what that file says now."""
    known, writing = set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(plugins))
    sys.path_importer_cache.pop(str(plugins), None)
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path.remove(str(plugins))
        sys.dont_write_bytecode = writing
        for name in {file.stem for file in plugins.glob("_*.py")} - known:
            sys.modules.pop(name, None)


def _python_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*.py") if not file.name.startswith(("_", ".")))


def _installed() -> Iterator[ModuleType]:
    from importlib.metadata import entry_points

    for entry in entry_points(group="zfse.plugins"):
        try:
            with calling_plugin():
                module = import_module(entry.module)
        except Exception as error:
            raise ConfigError(f"The installed plugin {entry.name} does not load: {error!r}") from error
        yield module


def _execute(file: Path) -> ModuleType:
    # Compiled afresh: Python's bytecode cache misses an edit of equal length within one second.
    module = ModuleType(f"zfse_plugin_{file.stem}")
    vars(module).update(__file__=str(file), print=plugin_print)
    sys.modules[module.__name__] = module
    try:
        with calling_plugin():
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        raise ConfigError(f"{file.parent.name}/{blame(error, file)}") from error
    return module
