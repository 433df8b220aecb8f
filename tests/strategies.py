from hypothesis import strategies as st

from nig_dist import NormInvGam


def distributions():
    scales = st.floats(-1, 2).map(lambda power: 10**power)
    return st.builds(
        NormInvGam, scales.map(lambda a: 5 * a), scales, scales, st.floats(-10, 10)
    )


def points(d):
    return st.integers(0, 1000).map(lambda seed: d.rvs(rng=seed))


def datasets(d):
    return st.lists(st.floats(-10, 10), min_size=1, max_size=20)
