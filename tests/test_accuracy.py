import numpy as np
import pytest

from .sweeps import BOUNDS, SWEEPS


@pytest.mark.parametrize("sweep", SWEEPS, ids=lambda sweep: sweep.__name__)
def test_errors_stay_within_their_bounds(sweep):
    rows = list(sweep(np.random.default_rng(0), SWEEPS[sweep]))
    assert len(rows) >= SWEEPS[sweep]
    assert [row for row in rows if not row[2] < BOUNDS[row[0]][1]] == []
