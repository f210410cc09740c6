"""Trains the model that picks a page's main content, and writes zfse/pages/content.npz.

    python benchmarks/content_training.py --pages DIR [--folds 4]

DIR holds pages of WCXB (Murrough Foley, CC BY 4.0). The held-out third is never used. With --folds nothing is written:
it gives the word F1 on sites that were left out in turn, by which features should be chosen.
"""

import argparse
import zlib
from collections import Counter
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from content_pages import examples, word_f1, words
from measure import report

from zfse.pages.blocks import Blocks
from zfse.pages.content import MODEL_FILE, Model, described
from zfse.pages.decoding import decoded
from zfse.pages.outline import tag_ids
from zfse.pages.tree import Tree

NETWORKS, HIDDEN = 4, 12  # trained apart, and then averaged
EPOCHS, RATE, DECAY, DROPOUT = 18, 0.005, 0.03, 0.2
(DIV,), TELLING = tag_ids("div"), tag_ids("article main header figure figcaption details")
RUN = 4  # words in a row that must also stand so in the true content


class Lesson(NamedTuple):
    site: str
    plain: bool
    blocks: Blocks
    rows: np.ndarray
    lengths: np.ndarray  # each block's words
    hits: np.ndarray  # and those of them that are content
    truth: str
    true_length: int


def lesson(example, plain):
    """A plain one has lost the markup that tells menus from articles, as on the many pages that are written by hand."""
    tree = Tree(decoded(example.fetch).markup)
    tree.finish_lines()
    if not plain:
        tree.take_out_menus_and_footers()
    blocks, true_length = Blocks(tree.root), len(words(example.content))
    if not (blocks.texts and true_length):
        return None
    if plain:
        blocks.boxes = [(start, end, DIV if tag in TELLING else tag, "") for start, end, tag, _ in blocks.boxes]
        tree.head.schema_types, tree.head.meta = [], {}
    lengths, hits = labels(blocks.texts, example.content)
    rows = np.ascontiguousarray(described(blocks, tree.head))
    return Lesson(example.domain.name, plain, blocks, rows, lengths, hits, example.content, true_length)


def runs(sequence):
    return zip(*[sequence[n:] for n in range(RUN)], strict=False)


def labels(texts, truth):
    true_runs, true_lines = set(runs(words(truth))), {tuple(words(line)) for line in truth.splitlines()}
    blocks = [words(text) for text in texts]
    lengths = np.array([len(block) for block in blocks])
    covered = np.zeros(lengths.sum())
    for start, run in enumerate(runs([word for block in blocks for word in block])):
        if run in true_runs:
            covered[start : start + RUN] = 1
    hits = np.array([part.sum() for part in np.split(covered, lengths.cumsum()[:-1])])

    # Pages repeat their text, and each true word counts once.
    unclaimed = Counter(words(truth))
    for number in np.argsort(-hits / (lengths + 1), kind="stable"):
        available = Counter(blocks[number]) & unclaimed
        is_line = tuple(blocks[number]) in true_lines
        hits[number] = min(lengths[number] if is_line else hits[number], available.total())
        if hits[number] > lengths[number] / 2:
            unclaimed -= available
    return lengths, hits


def gradients(model, page, rows):
    """Of the page's expected F1, and a little of the cross-entropy of its words, which keeps the chances honest."""
    hidden = model.hidden(rows)
    chances = model.chances(hidden)
    both = chances @ page.lengths + page.true_length
    f1 = 2 * (chances @ page.hits) / both
    of_f1 = (f1 * page.lengths - 2 * page.hits) / both * chances * (1 - chances)
    of_entropy = (chances * page.lengths - page.hits) / (page.true_length + page.lengths.sum())
    error = (of_f1 + 0.6 * of_entropy).astype(np.float32)
    hidden_error = np.outer(error, model.weights) * (hidden > 0)
    return rows.T @ hidden_error, hidden_error.sum(0), error @ hidden, error.sum(keepdims=True)


def network(lessons, seed):
    """By AdamW, a page at a time."""
    random, width = np.random.default_rng(seed), lessons[0].rows.shape[1]
    first, second = random.normal(0, width**-0.5, (width, HIDDEN)), random.normal(0, HIDDEN**-0.5, HIDDEN)
    model = Model(*[array.astype(np.float32) for array in (first, np.zeros(HIDDEN), second, np.zeros(1))])
    means, squares = [np.zeros_like(array) for array in model], [np.zeros_like(array) for array in model]
    order = np.concatenate([random.permutation(len(lessons)) for _ in range(EPOCHS)])
    for step, number in enumerate(order, 1):
        kept = ((random.random(width) > DROPOUT) / (1 - DROPOUT)).astype(np.float32)
        slopes = gradients(model, lessons[number], lessons[number].rows * kept)
        rate = RATE * (1 - step / len(order)) * min(1, step / 100)
        for array, mean, square, slope in zip(model, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.005 * (slope * slope - square)
            array -= rate * (mean / (np.sqrt(square / (1 - 0.995**step)) + 1e-8) + DECAY * array)
    return model


def train(lessons):
    """Networks side by side are one wider network."""
    firsts, hidden_biases, seconds, biases = zip(*[network(lessons, seed) for seed in range(NETWORKS)], strict=True)
    return Model(np.hstack(firsts), np.hstack(hidden_biases), np.hstack(seconds) / NETWORKS, sum(biases) / NETWORKS)


def cross_validated(lessons, folds):
    for fold in range(folds):
        left_out = [zlib.crc32(page.site.encode()) % folds == fold for page in lessons]
        model = train([page for page, is_out in zip(lessons, left_out, strict=True) if not is_out])
        for page in compress(lessons, left_out):
            chosen = compress(page.blocks.texts, model.choose(page.blocks, page.rows))
            yield page.plain, word_f1(" ".join(chosen), page.truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=Path, required=True)
    parser.add_argument("--folds", type=int)
    options = parser.parse_args()
    pages = [example for example in examples(options.pages) if not example.held_out]
    lessons = list(
        filter(None, [*(lesson(page, False) for page in pages), *(lesson(page, True) for page in pages[::2])])
    )
    if options.folds:
        scores = list(cross_validated(lessons, options.folds))
        report("word F1, pages with text", np.mean([score for plain, score in scores if not plain]))
        report("word F1, half of them made plain", np.mean([score for plain, score in scores if plain]))
    else:
        np.savez(MODEL_FILE, **train(lessons)._asdict())
        print(f"Wrote {MODEL_FILE}. Raise VERSION in zfse/pages/version.py.")


if __name__ == "__main__":
    main()
