"""The sentence embeddings behind `builtin.semantic_indexer`."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from zfse.errors import ConfigError

if TYPE_CHECKING:
    from zfse.search.index import IndexFile
    from zfse.search.semantic.index import Meanings


def open_index(db: "IndexFile", model: str | Path) -> "Meanings":
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise ConfigError(
            'builtin.semantic_indexer needs the extra zfse[semantic]. In the clone: pip install ".[semantic]"'
        )
    from zfse.search.semantic.index import Meanings

    return Meanings(db, model)
