"""Counts matches by language, TLD and trait. Pages that agree in all of those are one kind, so one pass counts all."""

import sqlite3
from collections import Counter

import numpy as np

from zfse.model import Document
from zfse.search.counting import labels_of
from zfse.search.fulltext.arrays import Array

TABLE = "CREATE TABLE IF NOT EXISTS kinds (id INTEGER PRIMARY KEY, labels TEXT UNIQUE)"


class Kinds:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._numbers: dict[str, int] = {}
        self._labels: dict[str, int] = {}
        self._pairs = np.zeros((2, 0), np.intp)  # each kind with each of its labels

    def __len__(self) -> int:
        return len(self._numbers)

    def refresh(self) -> None:
        """Reads the kinds that were added since."""
        pairs = []
        for number, labels in self._db.execute("SELECT id, labels FROM kinds WHERE id >= ?", (len(self),)):
            self._numbers[labels] = number
            pairs += [(number, self._labels.setdefault(label, len(self._labels))) for label in labels.split()]
        if pairs:
            self._pairs = np.concatenate([self._pairs, np.array(pairs).T], axis=1)

    def number_of(self, document: Document) -> int:
        labels = " ".join(labels_of(document))
        if labels not in self._numbers:
            self._db.execute("INSERT INTO kinds VALUES (?, ?)", (len(self), labels))
            self.refresh()
        return self._numbers[labels]

    def counted(self, by_kind: Array) -> Counter[str]:
        kinds, labels = self._pairs
        by_label = np.bincount(labels, by_kind.take(kinds), len(self._labels)).astype(np.int64)
        return Counter({label: count for label, count in zip(self._labels, by_label.tolist(), strict=True) if count})
