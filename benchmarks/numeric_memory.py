"""Check that no density or moment call takes more than 4 MB plus 8 d² doubles beyond its result.

    python benchmarks/numeric_memory.py

The speed benchmark measures row-major data beside the peers. This one tries every such call, in other layouts too.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numeric_speed import extra_memory, gaussian_data, memory_limit

import numeric

DOUBLES = 4_000_000  # any temporary that grows with the data then breaks the limit


def calls(d: int) -> dict[str, Callable[[], Any]]:
    X, mean, covariance = gaussian_data(DOUBLES // d // 4 * 4, d)
    law, prior = numeric.MultivariateNormal(mean, covariance), numeric.NormalInverseWishart(mean, 1, covariance, d)
    weights = np.ones(len(X))
    found: dict[str, Callable[[], Any]] = {}
    for layout, rows in {"row-major": X, "column-major": np.asfortranarray(X), "strided": X[::2]}.items():
        for call in (law.pdf, law.logpdf, law.mahalanobis_squared, law.whiten, prior.predictive_logpdf):
            found[f"{call.__name__}, {layout}"] = partial(call, rows)
        for call in (numeric.covariance, numeric.MultivariateNormal.fit, prior.update):
            found[f"{call.__name__}, {layout}"] = partial(call, rows)
        found[f"weighted moments, {layout}"] = partial(numeric.Moments.of, rows, weights[: len(rows)])
    found["logpdf, transposed stack"] = partial(law.logpdf, X.reshape(4, -1, d).transpose(1, 0, 2))
    if d == 1:
        normal, x, table = numeric.Normal(3, 1), X.ravel(), np.abs(X).reshape(2000, -1)
        for call in (normal.pdf, normal.logpdf, normal.cdf, normal.fit):
            found[f"Normal.{call.__name__}"] = partial(call, x)
        for call in (normal.probability, normal.log_probability):
            found[f"Normal.{call.__name__}"] = partial(call, x, x + 0.01)
        found["of_histogram"] = partial(numeric.Moments.of_histogram, table, *map(np.arange, table.shape))
    return found


def main() -> int:
    print("| d | hungriest call | MB | limit |\n|---|---|---|---|")
    all_met = True
    for d in (1, 2, 8, 48, 64, 160, 192, 255, 256, 512):
        peak, name = max((extra_memory(call), name) for name, call in calls(d).items())
        print(f"| {d} | {name} | {peak / 1e6:.1f} | {memory_limit(d) / 1e6:.1f} |", flush=True)
        all_met &= peak <= memory_limit(d)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
