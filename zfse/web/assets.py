"""The style sheets, scripts and icon."""

from pathlib import Path
from zlib import crc32

_KINDS = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FOLDER = Path(__file__).with_name("static")
FILES = {file.name: file.read_bytes() for file in _FOLDER.rglob("*") if file.suffix in _KINDS}
_VERSION = crc32(b"".join(FILES[name] for name in sorted(FILES)))


def kind(name: str) -> str:
    return _KINDS[Path(name).suffix]


def path(name: str) -> str:
    """It changes with the content, so browsers may keep the file."""
    return f"/static/{name}?v={_VERSION:x}"
