"""The expectation of any function, by quadrature in the standard form."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _tails
from ._arguments import unmasked
from ._blocks import evaluate
from ._laws import LOWER, UPPER, LogGamma
from ._marginals import from_standard_log, mean_scale
from ._quadrature import integrate
from ._special import LOG_2PI, inverse_excess
from ._wide import Real, quiet

_Z_EDGES = np.array([-24.0, -12, -6, -3, 0, 3, 6, 12, 24])
# Panels in t end where the log density has dropped by these amounts. The outer ones
# are used only while they still matter, since the function may overflow out there.
_DROPS = np.array([0.0, 2, 8, 20, 28, 36, 48, 64, 90, 130, 190, 280, 400, 540, 690])
_ALWAYS = 4
_NO_LIMIT = (
    "the expectation of func does not converge within the float range: it is "
    "infinite or undefined, or func returned NaN"
)


@quiet
def expect(func: Callable[[Any, Any], Any], *parameters: Real) -> float:
    """E[func(μ, σ²)] under one distribution."""
    # Below this α, all but 1e-277 of the mass is at infinity anyway.
    alpha, delta = np.maximum(parameters[0], 1e-280), parameters[3]
    parameters = alpha, *parameters[1:]
    law = LogGamma(alpha)
    # Rounding μ and σ² to floats is noise that no refinement removes.
    coarseness = abs(delta) / evaluate(mean_scale, *parameters) + np.sqrt(alpha)
    tolerance = float(np.clip(1e-16 * np.nan_to_num(coarseness), 1e-11, 1e-3))

    def values(z: Real, t: Real, log_weight: Real) -> Real:
        x, s2 = evaluate(from_standard_log, z, t, *parameters)
        result = unmasked(func(x.ravel(), s2.ravel()), "the result of func")
        if result.shape not in ((), (x.size,)):
            raise ValueError(
                f"func must return one value a point: got shape {result.shape} for "
                f"{x.size} points"
            )
        weight = np.exp(log_weight - 0.5 * (z * z + LOG_2PI))
        return weight * (result.reshape(x.shape) if result.ndim else result)

    def over(
        edges: Real, then: Callable[[Real], Real], rtol: float, atol: float
    ) -> Real:
        length = edges[-1] - edges[0]

        def over_z(points: Real, _: Real) -> Real:
            t = points.ravel()
            log_weight = _tails.log_density(law, t)
            return integrate(
                lambda z, rows: then(values(z, t[rows], log_weight[rows])),
                np.broadcast_to(_Z_EDGES, (t.size, _Z_EDGES.size)),
                rtol,
                atol / length,
            ).reshape(points.shape)

        return integrate(over_z, edges[None], rtol, 10 * atol)[0]

    ends = {side: inverse_excess(_DROPS / alpha, side) for side in (LOWER, UPPER)}
    edges = np.union1d(ends[LOWER][:_ALWAYS], ends[UPPER][:_ALWAYS])
    size = over(edges, abs, np.inf, 0)
    for outward in ends.values():
        for k in range(_ALWAYS, _DROPS.size):
            piece = over(np.sort(outward[k - 1 : k + 1]), abs, np.inf, 0)
            size += piece
            edges = np.union1d(edges, outward[k])
            if not np.isfinite(size):
                raise ValueError(_NO_LIMIT)
            if piece < tolerance * size:
                break
        if piece > tolerance * size:
            raise ValueError(_NO_LIMIT)
    return float(over(edges, lambda value: value, 0, tolerance * size))
