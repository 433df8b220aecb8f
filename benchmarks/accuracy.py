"""Worst errors against mpmath, beside SciPy's: python -m benchmarks.accuracy.

It also redraws docs/figures/accuracy.png.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tests.sweeps import BOUNDS, SWEEPS

FIGURE = Path(__file__).parents[1] / "docs" / "figures" / "accuracy.png"


def draw(alpha, ours, theirs):
    fig = Figure(figsize=(6.4, 3.6), layout="constrained")
    ax = fig.subplots()
    bins = np.floor(2 * np.log10(alpha)) / 2
    edges = np.unique(bins)[:-1]
    for name, errors, style in (("SciPy", theirs, "s--"), ("nig_dist", ours, "o-")):
        worst = [errors[bins == edge].max() for edge in edges]
        color = "#D55E00" if name == "SciPy" else "#0072B2"
        ax.loglog(10 ** (edges + 0.25), worst, style, ms=3, color=color, label=name)
    ax.set(xlabel="α", ylabel="worst error ÷ (1 + |logpdf| + √α)")
    ax.set_title("The error of logpdf")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False)
    fig.savefig(FIGURE, dpi=90, metadata={"Software": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--times", type=int, default=8, help="multiple of the tests' sweeps"
    )
    times, failed = parser.parse_args().times, False
    print("| method | α | error | cases | worst | bound | SciPy's worst |")
    print("|---|---|---|--:|--:|--:|--:|")
    for sweep, count in SWEEPS.items():
        found = defaultdict(list)
        for method, *row in sweep(np.random.default_rng(1), times * count):
            found[method].append(row)
        for method, rows in sorted(found.items()):
            alpha, ours, theirs = np.array(rows, float).T
            measure, bound = BOUNDS[method]
            peer = "" if np.isnan(theirs).all() else f"{np.nanmax(theirs):.0e}"
            cells = [
                method,
                f"{alpha.min():.1g} to {alpha.max():.1g}",
                measure if " " not in measure else f"÷ ({measure})",
                len(rows),
                f"{ours.max():.0e}",
                f"{bound:.0e}",
                peer,
            ]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
            failed |= not ours.max() < bound
            if method == "logpdf":
                draw(alpha, ours, theirs)
    sys.exit("Some errors exceed their bounds." if failed else 0)


if __name__ == "__main__":
    main()
