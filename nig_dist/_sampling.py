"""Random draws: X from a gamma and z from a normal, then the standard form undone."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arguments import RandomSource
from ._blocks import FLOAT64, Tiles, evaluate, map_blocks
from ._density import unstandardize
from ._wide import TINY, Real, anywhere, where, widen

# Part of the random stream: changing it changes what a seed gives for large sizes.
_DRAWS_PER_STREAM = 2**15


def draw(
    source: RandomSource,
    size: tuple[int, ...],
    parameters: Sequence[Real],
    dtype: np.dtype[Any] = FLOAT64,
) -> tuple[Real, Real]:
    """Independent pairs (μ, σ²).

    A large sample has one stream a block, all seeded from `source`. So threads can
    share the work, and their number has no bearing on the result.
    """
    if math.prod(size) <= _DRAWS_PER_STREAM:
        return _draw_block(source, size, parameters, dtype)
    outputs = np.empty(size, dtype), np.empty(size, dtype)
    tiles = Tiles(size, _DRAWS_PER_STREAM)
    entropy = int.from_bytes(source.bytes(16))

    def fill(number: int) -> None:
        seed = np.random.SeedSequence(entropy, spawn_key=(number,))
        stream = np.random.Generator(np.random.SFC64(seed))
        x, s2 = tiles.parts(number, outputs)
        parts = tiles.parts(number, parameters)
        x[...], s2[...] = _draw_block(stream, x.shape, parts, dtype)

    map_blocks(fill, tiles.count)
    return outputs


def _draw_block(
    source: RandomSource,
    size: tuple[int, ...],
    parameters: Sequence[Real],
    dtype: np.dtype[Any],
) -> tuple[Real, Real]:
    big_x = np.float64(source.standard_gamma(parameters[0], size or None))
    z = np.float64(source.standard_normal(size or None))
    if anywhere(big_x < TINY):
        depth = np.float64(source.standard_exponential(size or None))
        x, s2 = evaluate(_with_tiny_draws, z, big_x, depth, *parameters, dtype=dtype)
    else:
        x, s2 = evaluate(unstandardize, z, big_x, *parameters, dtype=dtype)
    return x, s2


def _with_tiny_draws(
    z: Real, big_x: Real, depth: Real, alpha: Real, *others: Real
) -> tuple[Real, Real]:
    # For small α, X underflows long before μ overflows. Below TINY its density is a
    # pure power, so there it is TINY·exp(−depth/α) for an exponential depth.
    redrawn = TINY * np.exp(widen(-depth) / alpha)
    return unstandardize(z, where(big_x < TINY, redrawn, big_x), alpha, *others)
