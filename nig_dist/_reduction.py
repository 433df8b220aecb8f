"""The moments of raw values: two passes over each cache-sized block, then a merge.

Values lie along the last axis. The moments are those of `_conjugacy`.
"""

import math
from typing import Any

import numpy as np

from ._blocks import BLOCK, Tiles, map_blocks, ranged
from ._conjugacy import Moments, pool
from ._wide import Real, anywhere, quiet, where

# Merging a block costs about as much as reading this many values for each result.
_PER_GROUP = 16
_LEAST_ROWS = 512  # keeps the blocks' results under 1% of the data
_NARROW = 32  # NumPy is slow to sum down fewer columns than this


class _Rows:
    """Each row is one data set."""

    def count(self, x: Real) -> Real:
        n = np.float64(x.shape[-1])
        return n if x.ndim == 1 else np.full(x.shape[:-1], n)

    def total(self, a: Real) -> Real:
        return np.add.reduce(a, -1)

    def dot(self, a: Real, b: Real) -> Real:
        # BLAS would start threads of its own, and their number would change the bits.
        return np.einsum("...i,...i", a, b) if a.size > 1000 else np.vecdot(a, b)

    def largest(self, a: Real) -> Real:
        return a.max(-1, initial=0)

    def minus(self, x: Real, each: Real) -> Real:
        return x - (each[..., None] if x.ndim > 1 else each)

    def spread(self, each: Real) -> Real:
        return each[..., None]


class _Groups(_Rows):
    """Each row holds `count` data sets, told apart by `codes`."""

    def __init__(self, codes: Real, count: int, batch: tuple[int, ...]) -> None:
        self._shape = (*batch, count)
        self._size = math.prod(self._shape)
        self._codes = codes.astype(np.intp, copy=False)
        if batch:
            starts = np.arange(0, self._size, count).reshape(*batch, 1)
            self._codes = self._codes + starts

    def count(self, x: Real) -> Real:
        return self.total(None)

    def total(self, a: Real) -> Real:
        sums = np.bincount(
            self._codes.ravel(), a if a is None else a.ravel(), self._size
        )
        return sums.reshape(self._shape).astype(float, copy=False)

    def dot(self, a: Real, b: Real) -> Real:
        return self.total(a * b)

    def largest(self, a: Real) -> Real:
        top = np.zeros(self._size)
        np.maximum.at(top, self._codes, a)
        return top.reshape(self._shape)

    def minus(self, x: Real, each: Real) -> Real:
        repeated = self.spread(each)
        return np.subtract(x, repeated, out=repeated)

    def spread(self, each: Real) -> Real:
        return each.take(self._codes)


_ROWS = _Rows()


def moments(
    x: Real,
    weights: Real = None,
    absent: Real = None,
    codes: Real = None,
    groups: int = 1,
    *,
    propagate: bool,
) -> tuple[Moments, int]:
    """The moments without the NaNs (or NaN, to `propagate`), and the number of NaNs.

    `weights` and the mask `absent` have the shape of `x`. With `codes`, which
    number the groups along the last axis, the results gain a last axis of groups.
    """

    def block(codes: Real, x: Real, weights: Real, absent: Real) -> Any:
        sets = _ROWS if codes is None else _Groups(codes, groups, x.shape[:-1])
        return _of_block(sets, x, weights, absent, propagate)

    if x.size <= BLOCK:
        result: tuple[Moments, int] = block(codes, x, weights, absent)
        return result
    *batch, length = x.shape
    rows = BLOCK
    if abs(x.strides[-1]) > x.itemsize:
        rows = max(BLOCK // math.prod(batch), _LEAST_ROWS)
    if codes is not None:
        rows = max(2 * rows, _PER_GROUP * groups)
    rows = min(rows, length)
    cuts = math.ceil(length / rows)
    tiles = Tiles(tuple(batch) or (1,), max(1, BLOCK // rows))
    parts: Real = np.empty((4, cuts, *batch, *([] if codes is None else [groups])))

    def fill(number: int) -> int:
        cut, tile = divmod(number, tiles.count)
        along = slice(cut * rows, (cut + 1) * rows)
        index: Any = tiles.index(tile) if batch else ()
        cutouts = (
            a if a is None else a[*index, ..., along] for a in (x, weights, absent)
        )
        found, gaps = block(codes if codes is None else codes[along], *cutouts)
        parts[:, cut, *index] = found
        return int(gaps)

    gaps = sum(map_blocks(fill, cuts * tiles.count))
    while (count := parts.shape[1]) > 1:
        half = count // 2
        parts[:, :half] = ranged(pool, *parts[:, :half], *parts[:, -half:])
        parts = parts[:, : count - half]
    return tuple(parts[:, 0].copy()), gaps


@quiet
def _of_block(
    sets: _Rows, x: Real, weights: Real, absent: Real, propagate: bool
) -> tuple[Moments, int]:
    x = np.asarray(x, float, "C" if x.size < _NARROW * x.shape[-1] else "K")
    if absent is not None and anywhere(absent):
        x, weights = _without(absent, x, weights)
    if weights is not None:
        weights = np.asarray(weights, float)
        if anywhere(weights < 0):
            raise ValueError(f"weights must not be negative, got {np.nanmin(weights)}")
    result = _two_passes(sets, x, weights)
    if _in_range(result, weights):  # so clean data is never searched for faults
        return result, 0
    for name, values in (("data", x), ("weights", weights)):
        if values is not None and anywhere(infinite := np.isinf(values)):
            raise ValueError(f"{name} must be finite, got {values[infinite][0]}")
    gaps = np.isnan(x) if weights is None else np.isnan(x) | np.isnan(weights)
    x, weights = _without(gaps, x, weights)
    result = _two_passes(sets, x, weights)
    if not _in_range(result, weights):
        result = _rescaled(sets, x, weights)
    if propagate:
        result = tuple(where(sets.total(gaps) > 0, np.nan, m) for m in result)
    return result, int(np.count_nonzero(gaps))


def _without(absent: Real, x: Real, weights: Real) -> tuple[Real, Real]:
    kept = (
        (~absent).astype(float) if weights is None else np.where(absent, 0.0, weights)
    )
    return np.where(absent, 0.0, x), kept


def _two_passes(sets: _Rows, x: Real, weights: Real) -> Moments:
    """The second pass also measures the rounding error of the first."""
    if weights is None:
        n, total = sets.count(x), sets.total(x)
    else:
        n, total = sets.total(weights), sets.dot(weights, x)
    divisor = n + (n == 0.0)
    rough = total / divisor
    deviations = sets.minus(x, rough)
    weighted = deviations if weights is None else weights * deviations
    error = sets.total(weighted) / divisor
    raw = sets.dot(weighted, deviations)
    squares = raw - n * error * error
    squares *= squares > 1e-13 * raw  # identical values leave only rounding
    mean = rough + error
    return n, mean, error - (mean - rough), abs(squares)


def _in_range(result: Moments, weights: Real) -> bool:
    n, _, _, squares = result
    if weights is not None and anywhere((n > 0) & (n < 1e-30)):
        return False  # products with such weights may have underflowed
    return not anywhere(0.0 * (n + squares) != 0.0)


def _rescaled(sets: _Rows, x: Real, weights: Real) -> Moments:
    """`_two_passes` in units of each data set's largest value and weight."""
    x = np.where(weights > 0, x, 0.0)
    unit, mass = (np.frexp(sets.largest(abs(a)))[1] for a in (x, weights))
    result = _two_passes(
        sets, np.ldexp(x, -sets.spread(unit)), np.ldexp(weights, -sets.spread(mass))
    )
    return tuple(map(np.ldexp, result, (mass, unit, unit, mass + 2 * unit)))
