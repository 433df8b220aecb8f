"""A century of Nile floods: a posterior, its total mass, and a change in 1899."""

from pathlib import Path

import numpy as np
from scipy import integrate, stats

from nig_dist import NormInvGam, mean_difference

data = Path(__file__).parents[1] / "data" / "nile.csv"
year, flow = np.loadtxt(data, delimiter=",", skiprows=1, unpack=True)

prior = NormInvGam(alpha=1, beta=1e4, gamma=1, delta=1000)
posterior = prior.update(flow)
print(f"Posterior after {flow.size} years: {posterior}")

mean, variance = posterior.mode()
print(f"Mode: mean {mean:.1f}, variance {variance:.0f}")

theirs = stats.normal_inverse_gamma(
    posterior.delta, posterior.gamma, posterior.alpha, posterior.beta
)
with np.errstate(all="ignore"):
    print(
        f"Density there: {posterior.pdf(mean, variance):.6e}",
        f"(SciPy gives {theirs.pdf(mean, variance)})",
    )

x = np.linspace(750, 1090, 2000)
s2 = np.linspace(8_000, 110_000, 2000)
density = posterior.pdf(x[:, None], s2)
mass = integrate.trapezoid(integrate.trapezoid(density, s2), x)
print(f"Mass on a 2000 x 2000 grid: {mass:.9f}")

early, late = flow[year < 1899], flow[year >= 1899]
drop = mean_difference(prior.update(early), prior.update(late))
low, high = drop.interval(0.95)
print(f"Drop in the mean from 1899: {drop.mean():.0f} (95%: {low:.0f} to {high:.0f})")

two_regimes = prior.log_evidence(early) + prior.log_evidence(late)
factor = np.exp(two_regimes - prior.log_evidence(flow))
print(f"Bayes factor for a change in 1899, against none: {factor:.1e}")

try:
    ax = prior.update(early).plot(label="1871 to 1898")
except ImportError as error:
    print(f"No picture: {error}")
else:
    prior.update(late).plot(ax, label="1899 to 1970")
    ax.set_title("The Nile's mean flow and its variance")
    ax.figure.savefig("nile.png", dpi=150)
    print("Saved nile.png")
