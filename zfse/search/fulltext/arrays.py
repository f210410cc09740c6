"""The few steps on arrays that all parts of the index take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]

_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


def bounds_of(sizes: Array) -> Array:
    """Where each of some consecutive pieces starts, and then where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    bounds[1:] = sizes
    return np.add.accumulate(bounds, out=bounds)


def spans(starts: Array, sizes: Array) -> Array:
    """The indices of several slices, one after another."""
    bounds = bounds_of(sizes)
    indices: Array = (starts - bounds[:-1]).repeat(sizes)
    indices += np.arange(len(indices))
    return indices


def runs(values: Array) -> tuple[Array, Array]:
    """Where each run of equal values starts, and its length."""
    first = np.ones(len(values) + 1, np.bool_)
    np.not_equal(values[1:], values[:-1], out=first[1:-1])
    bounds = first.nonzero()[0]
    return bounds[:-1], bounds[1:] - bounds[:-1]


def find(ordered: Array, wanted: Array) -> tuple[Array, Mask]:
    """Where each wanted value is in a sorted array, and whether it is there at all."""
    if not len(ordered):
        return np.zeros(len(wanted), np.intp), np.zeros(len(wanted), np.bool_)
    places = ordered[:-1].searchsorted(wanted)
    return places, ordered.take(places) == wanted


def narrowed(values: Array) -> Array:
    """Whole numbers in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def widened(packed: bytes, count: int) -> Array:
    """The `count` numbers that `narrowed` gave."""
    return np.frombuffer(packed, _UNSIGNED[len(packed) // count if count else 1])


def row_type(size: int) -> np.dtype[Any]:
    """For the rows of a segment."""
    return _UNSIGNED[2 if size < 1 << 16 else 4]


def highest(values: Array, count: int, floor: float) -> Array:
    """Indices that include those of the `count` highest values and of their equals, but none below the floor."""
    depth = len(values) // (4 * count)
    if depth > 1:  # The maxima of some groups give a floor, and are many times quicker to find than a sort.
        tops = np.fmax.reduce(values[: 4 * count * depth].reshape(depth, -1))
        floor = max(floor, -np.sort(-tops)[count - 1])
    indices: Array = (values >= floor).nonzero()[0]
    if len(indices) > count:
        left = values.take(indices)
        indices = indices[left >= np.sort(left)[-count]]
    return indices
