"""Time `numeric` beside the fastest of SciPy, NumPy and scikit-learn, and measure its peak memory.

    python benchmarks/numeric_speed.py [--repeats 5] [--only TEXT] [--scaling]

Each row first checks that all the results agree. The calls then take turns, and each keeps its best CPU time, so the
ratios hold on a busy machine. The exit status is 1 if a row misses its target.
"""

import argparse
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_limits

import numeric

Call = Callable[[], Any]
CLASSES, FEATURES = 5, 16
GROWTH_LIMIT = 15  # ten times the samples may take this many times as long: they no longer fit in any cache


@dataclass
class Contest:
    ours: Call
    peers: dict[str, Call]
    comparable: Callable[[Any], Any] = np.asarray
    memory_limit: float | None = None  # bytes beyond the result
    calls: int = 1


def memory_limit(d: int) -> float:
    return 4e6 + 8 * 8 * d * d


def gaussian_data(n: int, d: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    mean, mixing = rng.normal(3, 0.5, d), np.eye(d) + rng.normal(size=(d, d)) / (3 * d**0.5)
    X = rng.normal(size=(n, d)) @ mixing
    X += mean
    return X, mean, mixing.T @ mixing


def logpdf(n: int, d: int) -> Contest:
    X, mean, covariance = gaussian_data(n, d)
    x = X[0] if n == 1 else X
    forms = {
        "matrix": covariance,
        "Cholesky": stats.Covariance.from_cholesky(np.linalg.cholesky(covariance)),
        "precision": stats.Covariance.from_precision(np.linalg.inv(covariance)),
        "eigen": stats.Covariance.from_eigendecomposition(np.linalg.eigh(covariance)),
    }
    peers = {f"SciPy, {name}": partial(stats.multivariate_normal(mean, form).logpdf, x) for name, form in forms.items()}
    ours = partial(numeric.MultivariateNormal(mean, covariance).logpdf, x)
    return Contest(ours, peers, memory_limit=memory_limit(d), calls=2000 if n == 1 else 1)


def covariance(n: int, d: int) -> Contest:
    X = gaussian_data(n, d)[0]
    peers = {"numpy.cov": partial(np.cov, X, rowvar=False, ddof=0)}
    return Contest(partial(numeric.covariance, X), peers, memory_limit=memory_limit(d))


def univariate_logpdf(n: int) -> Contest:
    x = np.random.default_rng(0).normal(3, 2, n)
    peers = {"stats.norm": partial(stats.norm(3, 2).logpdf, x)}
    if hasattr(stats, "Normal"):
        peers["stats.Normal"] = partial(stats.Normal(mu=3, sigma=2).logpdf, x)
    return Contest(partial(numeric.Normal(3, 4).logpdf, x), peers, memory_limit=memory_limit(1))


def labelled_data(n: int) -> tuple[np.ndarray, np.ndarray]:
    X = np.vstack([gaussian_data(n // CLASSES, FEATURES, seed)[0] for seed in range(CLASSES)])
    order = np.random.default_rng(0).permutation(n)
    return X[order], np.repeat(np.arange(CLASSES), n // CLASSES)[order]


def peer_classifiers(kind: str) -> dict[str, Any]:
    if kind == "diagonal":
        return {"GaussianNB": GaussianNB(var_smoothing=0)}
    if kind == "shared":
        return {f"LDA, {solver}": LinearDiscriminantAnalysis(solver=solver) for solver in ("svd", "lsqr", "eigen")}
    if "solver" not in QuadraticDiscriminantAnalysis().get_params():
        return {"QDA": QuadraticDiscriminantAnalysis()}
    return {f"QDA, {solver}": QuadraticDiscriminantAnalysis(solver=solver) for solver in ("svd", "eigen")}


def predict(n: int, kind: str) -> Contest:
    X, y = labelled_data(n)
    peers = {name: partial(model.fit(X, y).predict, X) for name, model in peer_classifiers(kind).items()}
    return Contest(partial(numeric.GaussianClassifier(kind).fit(X, y).predict, X), peers)


def fit(n: int, kind: str) -> Contest:
    X, y = labelled_data(n)
    peers = {name: partial(model.fit, X, y) for name, model in peer_classifiers(kind).items()}
    return Contest(partial(numeric.GaussianClassifier(kind).fit, X, y), peers, lambda model: model.predict(X))


SIZES = [(1_000_000, 2), (1_000_000, 8), (200_000, 64), (20_000, 512)]
ROWS: list[tuple[str, int, Callable[[int], Contest], float]] = [
    *(
        (f"`{work.__name__}` ({n:,}, {d})", n, partial(work, d=d), target)
        for work, targets in ((logpdf, (4, 2.5, 1.8, 1.3)), (covariance, (5, 2.5, 1.2, 0.9)))
        for (n, d), target in zip(SIZES, targets, strict=True)
    ),
    ("`logpdf` of one point, d = 8", 1, partial(logpdf, d=8), 5),
    ("`Normal.logpdf` of 1e7 points", 10_000_000, univariate_logpdf, 2.5),
    *(
        (f"`{work.__name__}`, {kind}", 200_000, partial(work, kind=kind), target)
        for work, targets in ((predict, {"full": 2, "diagonal": 3, "shared": 1}), (fit, {"full": 1.5, "shared": 3}))
        for kind, target in targets.items()
    ),
]


def require_agreement(contest: Contest) -> None:
    ours = contest.comparable(contest.ours())
    for name, call in contest.peers.items():
        theirs = contest.comparable(call())
        if ours.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-12, err_msg=name)
        elif np.mean(ours != theirs) > 1e-4:  # a solver that divides by n - 1 moves a few points on a boundary
            raise AssertionError(f"the predictions differ from those of {name}")


def best_times(calls: list[Call], repeats: int, inner: int = 1) -> list[float]:
    best = [float("inf")] * len(calls)
    for _ in range(repeats):
        for index, call in enumerate(calls):
            start = time.process_time()
            for _ in range(inner):
                call()
            best[index] = min(best[index], (time.process_time() - start) / inner)
    return best


def extra_memory(call: Call) -> int:
    """Peak bytes beyond the result."""
    tracemalloc.start()
    result = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak - getattr(result, "nbytes", 0)


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.1f} µs"


def compare(contest: Contest, target: float, repeats: int) -> tuple[list[str], bool]:
    require_agreement(contest)
    ours, *others = best_times([contest.ours, *contest.peers.values()], repeats, contest.calls)
    theirs, peer = min(zip(others, contest.peers, strict=True))
    memory = extra_memory(contest.ours)
    cells = [duration(ours), peer, duration(theirs), f"{theirs / ours:.2f}×", f"{target}×"]
    cells += [f"{memory / 1e6:.1f}", f"{extra_memory(contest.peers[peer]) / 1e6:.1f}"]
    return cells, theirs / ours >= target and (contest.memory_limit is None or memory <= contest.memory_limit)


def growth(build: Callable[[int], Contest], n: int, repeats: int) -> tuple[list[str], bool]:
    small, large = best_times([build(n).ours, build(10 * n).ours], repeats)
    return [duration(small), duration(large), f"{large / small:.1f}×"], large / small <= GROWTH_LIMIT


def import_times(repeats: int) -> tuple[float, float]:
    """The CPU time of `import numpy` in a new process, and what `import numeric` then adds."""
    script = (
        "from time import thread_time as now; a = now(); import numpy; b = now(); import numeric; print(b-a, now()-b)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True).split() for _ in range(repeats)]
    return tuple(np.array(runs, dtype=float).min(axis=0))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", default="", help="run the rows whose name contains this text")
    parser.add_argument("--scaling", action="store_true", help="time ten times the samples, instead of the peers")
    options = parser.parse_args()

    header = ["work", "ours", "fastest peer", "its time", "ratio", "target", "our MB", "its MB", "met"]
    if options.scaling:
        header = ["work", "n", "10 n", "growth", "met"]
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    all_met = True
    with threadpool_limits(1):
        for name, n, build, target in ROWS:
            if options.only not in name or (options.scaling and n == 1):
                continue
            if options.scaling:
                cells, met = growth(build, n, options.repeats)
            else:
                cells, met = compare(build(n), target, options.repeats)
            all_met &= met
            print(f"| {name} | {' | '.join(cells)} | {'yes' if met else 'NO'} |", flush=True)
    if not options.only:
        numpy_alone, added = import_times(options.repeats)
        print(f"\n`import numpy` takes {duration(numpy_alone)}, and `import numeric` adds {duration(added)}.")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
