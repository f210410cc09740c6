"""Runs a sentence-embedding model on ONNX Runtime."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from zfse.errors import ConfigError, ZfseError

log = logging.getLogger(__name__)

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256
_loading = Lock()


class Model:
    def __init__(self, source: str | Path, threads: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        weights, vocabulary = _file(source, _WEIGHTS), _file(source, ["tokenizer.json"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # waiting threads leave the core free
        try:
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(vocabulary)
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
        except Exception as error:  # neither library has a narrower type
            raise ConfigError(f"builtin.semantic_indexer: the model {source} does not load: {error}") from error
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, text: str) -> NDArray[np.float32]:
        """A vector of length one. Texts go singly: in a batch, quantisation lets each change the others' vectors."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        vector: NDArray[np.float32] = output.mean(axis=0) if output.ndim == 2 else output
        return vector / (np.linalg.norm(vector) or np.float32(1))


def load(source: str | Path, threads: int) -> Model:
    """One copy serves all threads."""
    with _loading:
        return _cached(source, threads)


_cached = lru_cache(maxsize=2)(Model)


def _file(source: str | Path, names: Sequence[str]) -> str:
    """The first of these files that the model has."""
    if isinstance(source, Path) or Path(source).is_dir():
        for name in names:
            if Path(source, name).is_file():
                return str(Path(source, name))
        raise ConfigError(f"builtin.semantic_indexer: the folder {source} has no {names[-1]}.")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    problem = ""
    with suppress(ValueError):  # a malformed name, which the download reports
        for name in names:
            if isinstance(cached := try_to_load_from_cache(source, name), str):
                return cached
    log.info("Downloading %s of %s from the Hugging Face hub.", names[-1], source)
    for name in names:
        try:
            return str(hf_hub_download(source, name))
        except Exception as error:  # the hub's errors share no base class with those of its HTTP client
            problem = problem or str(error).partition("\n")[0]
    raise ZfseError(
        f"builtin.semantic_indexer cannot download {source} ({problem:.150}). "
        'Check the name and the network, or set folder = "..." to a copy of the model.'
    )
