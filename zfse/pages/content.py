"""Picks the blocks that make up a page's main content, with a small neural network.

content.npz was trained by benchmarks/content_training.py on pages of WCXB (Murrough Foley, CC BY 4.0).
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zfse.pages.blocks import Blocks, Box
from zfse.pages.features import Array, features
from zfse.pages.head import Head
from zfse.pages.outline import tag_ids

MODEL_FILE = Path(__file__).with_name("content.npz")

_ROWS_AT_ONCE = 40
_LIKELY = 0.4
_NEAR_THE_BEST = 0.6  # On a page where nothing is likely, these are still its content.
# A short menu costs the model so little that it does not learn to refuse it.
_MOSTLY, _TRUST_IN_LINK, _MENU_LINKS = 0.8, 0.7, 4
_WHOLES = tag_ids("table ul ol dl pre")
_LONGEST_ITEM = 50  # characters
_KINDS = [
    {"article", "newsarticle", "blogposting"},
    {"product", "productgroup"},
    {"itemlist", "collectionpage", "product.group"},
    {"discussionforumposting", "qapage"},
]


class Model(NamedTuple):
    hidden_weights: Array
    hidden_bias: Array
    weights: Array
    bias: Array

    def hidden(self, rows: Array) -> Array:
        # A larger product would wake the threads of BLAS, which cost far more than it does.
        parts = [
            rows[start : start + _ROWS_AT_ONCE] @ self.hidden_weights for start in range(0, len(rows), _ROWS_AT_ONCE)
        ]
        return np.maximum(np.concatenate(parts) + self.hidden_bias, 0)  # type: ignore[no-any-return]

    def chances(self, hidden: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(((hidden * self.weights).sum(axis=1) + self.bias) / 2)  # type: ignore[no-any-return]

    def choose(self, blocks: Blocks, rows: Array) -> list[bool]:
        chances = self.chances(self.hidden(rows))
        sizes = np.array(list(map(len, blocks.texts)))
        only_links = blocks.linked >= _MOSTLY * sizes
        chances *= _TRUST_IN_LINK ** (only_links * np.minimum(blocks.links, _MENU_LINKS))
        _even_out(chances, sizes, blocks.boxes)
        return (chances >= min(_LIKELY, _NEAR_THE_BEST * chances.max())).tolist()  # type: ignore[no-any-return]


def is_content(blocks: Blocks, head: Head) -> list[bool]:
    return _model().choose(blocks, described(blocks, head))


def _even_out(chances: Array, sizes: Array, boxes: list[Box]) -> None:
    """A table, a list or a listing of code is taken or left whole, unless it lays out paragraphs."""
    for start, end, tag, _ in boxes:
        if tag in _WHOLES and end - start > 1:
            part = sizes[start:end]
            if part.max() <= _LONGEST_ITEM:
                chances[start:end] = (chances[start:end] * part).sum() / part.sum()


def described(blocks: Blocks, head: Head) -> Array:
    claimed = {name.lower() for name in (*head.schema_types, head.first("og:type"))}
    kinds = [not claimed.isdisjoint(kind) for kind in _KINDS]
    return features(blocks, head.first("description", "og:description"), kinds)


@cache
def _model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        return Model(**arrays)
