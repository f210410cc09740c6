"""The part of a workspace that a worker needs, so that it can do without a shared disk."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from zfse.config import Config, Paths, load
from zfse.errors import ConfigError
from zfse.files import files_in
from zfse.progress import size

MOST_BYTES = 500_000_000


class Bundle(Struct):
    settings: str  # config.toml
    general: dict[str, Any]  # as the coordinator's environment and overrides leave it
    files: dict[str, bytes]  # by their place in the worker's copy
    options: list[dict[str, str]]  # for each post-crawl filter, the places that its options name
    folders: list[str]  # which may be empty


def pack(config: Config, settings: str) -> Bundle:
    sources = {"plugins": config.paths.plugins, "rules": config.paths.rules, "templates.txt": config.paths.templates}

    def place(path: Path) -> str:
        tidy = Path(os.path.normpath(path))
        inside = tidy.is_relative_to(config.paths.root)
        name = str(tidy.relative_to(config.paths.root) if inside else Path(".outside", *tidy.parts[1:]))
        sources[name] = path
        return name

    options = [
        {option: place(value) for option, value in step.options.items() if isinstance(value, Path)}
        for step in config.post_crawl_filters
    ]
    files = {str(name / file.relative_to(path)): file for name, path in sources.items() for file in files_in(path)}
    sizes = {file: file.stat().st_size for file in files.values()}
    if (total := sum(sizes.values())) > MOST_BYTES:
        raise ConfigError(
            f"The plugins, the rules and the files that filters name come to {size(total)}, and workers are sent at "
            f"most {size(MOST_BYTES)}. The largest is {max(sizes, key=sizes.__getitem__)}. Put it on each worker, "
            "and name it in a text option."
        )
    contents = {name: file.read_bytes() for name, file in files.items()}
    folders = [name for name, path in sources.items() if path.is_dir()]
    return Bundle(settings, structs.asdict(config.general), contents, options, folders)


def unpack(bundle: Bundle, root: Path) -> Config:
    paths = Paths(root, root / "config.toml", root / "cache", root / "zone-files")
    for folder in [*map(Path, bundle.folders), paths.cache, *(Path(name).parent for name in bundle.files)]:
        (root / folder).mkdir(parents=True, exist_ok=True)
    for name, content in bundle.files.items():
        (root / name).write_bytes(content)
    config = load(paths, bundle.settings, bundle.general)
    # Where the filters differ in number, so do the fingerprints, and that is the clearer complaint.
    for step, places in zip(config.post_crawl_filters, bundle.options, strict=False):
        step.options.update({option: root / place for option, place in places.items() if option in step.options})
    return config
