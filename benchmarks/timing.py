"""Time one of our calls beside its peers, in turns, so that noise hits all alike."""

import time
import timeit
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass
class Case:
    name: str
    ours: Callable
    peers: dict[str, Callable]
    # The least ratio wanted to the first peer.
    target: float | None = None

    def beside(self, peers):
        self.peers |= peers or {}
        return self


def best_times(calls, budget=1.0):
    """Seconds a call: the best of up to 25 rounds, after one to warm up."""
    once = []
    for call in calls:
        call()
        start = time.perf_counter()
        call()
        once.append(time.perf_counter() - start)
    numbers = [max(1, int(0.01 / seconds)) for seconds in once]
    rounds = int(np.clip(budget / np.dot(once, numbers), 3, 25))
    times = [
        [
            timeit.timeit(call, number=n) / n
            for call, n in zip(calls, numbers, strict=True)
        ]
        for _ in range(rounds)
    ]
    return np.min(times, axis=0)


def peak_megabytes(call):
    """The most memory that the call holds at once, its output included."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def row(case):
    """A Markdown row for the case, and whether it met its target."""
    with np.errstate(all="ignore"):  # the peers overflow
        ours, *theirs = best_times([case.ours, *case.peers.values()], budget=1.0)
    ratios = [seconds / ours for seconds in theirs]
    listed = ", ".join(
        f"{ratio:.1f}× {peer}" for ratio, peer in zip(ratios, case.peers, strict=True)
    )
    met = case.target is None or ratios[0] >= case.target
    target = f"{case.target:g}×{'' if met else ' missed'}" if case.target else ""
    memory = f"{peak_megabytes(case.ours):.1f}"
    return f"| {case.name} | {duration(ours)} | {listed} | {target} | {memory} |", met
