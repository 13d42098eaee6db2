"""Time `derive.function` beside the NumPy that a careful programmer writes for the same formula.

    python benchmarks/codegen_speed.py [NAME...]

Each row first checks that the two agree. The calls then take turns on one thread, and each keeps its best CPU time.
The exit status is 1 if a function takes more than 1.3 times as long as its peer.
"""

import inspect
import sys
import time

import numpy as np
from scipy import linalg, special
from scipy.spatial import distance
from threadpoolctl import threadpool_limits

import derive

LIMIT, REPEATS = 1.3, 7
GIVEN = [
    r"let X \in \mathbb{R}^{n \times d}",
    r"let y, t \in \mathbb{R}^n",
    r"let w \in \mathbb{R}^d",
    r"let A, B \in \mathbb{R}^{p \times p}",
    r"let H \in \mathbb{R}^{q \times p}",
    r"let u, v \in \mathbb{R}^p",
    r"let S, P \in \mathbb{R}^{p \times p}, positive definite",
    r"let R \in \mathbb{R}^{q \times q}, positive definite",
    r"let x_i \in \mathbb{R}^d for i = 1..n",
    r"let m_k \in \mathbb{R}^d for k = 1..K",
    r"let V_k \in \mathbb{R}^{d \times d}, positive definite for k = 1..K",
    r"let \pi_k \in (0, 1) for k = 1..K",
    r"let l_i \in \{1, \ldots, K\} for i = 1..n",
    r"let a \in \mathbb{R}^N",
    r"let c_j \in \mathbb{Z}_{\ge 0} for j = 1..N",
    r"let f, g \in \mathbb{R}_{>0}^N",
    r"let s, r \in \mathbb{R}_{>0}",
]


def draw():
    rng = np.random.default_rng(0)
    n, d, p, q, classes, many = 40_000, 30, 600, 200, 8, 500_000

    def definite(size):
        return np.cov(rng.normal(size=(size, 3 * size)))

    shapes = {"X": (n, d), "y": n, "w": d, "A": (p, p), "B": (p, p), "H": (q, p), "u": p, "v": p, "a": many}
    values = {name: rng.normal(size=shape) for name, shape in (shapes | {"m": (classes, d), "z": many}).items()}
    values |= {"S": definite(p), "P": definite(p), "R": definite(q), "x": values["X"], "s": 0.7}
    values |= {"V": np.array([definite(d) for _ in range(classes)]), "pi": np.full(classes, 1 / classes)}
    values |= {"t": rng.integers(0, 2, n) * 1.0, "l": rng.integers(1, classes + 1, n), "c": rng.poisson(4, many)}
    return values | {name: rng.uniform(0.1, 2, many) for name in "fgr"}


def divergence(S, P, u):
    first, second = linalg.cholesky(S, lower=True), linalg.cholesky(P, lower=True)
    ratio, gap = (linalg.solve_triangular(first, side, lower=True) for side in (second, u))
    logs = 2 * (np.log(first.diagonal()).sum() - np.log(second.diagonal()).sum())
    return 0.5 * ((ratio**2).sum() + gap @ gap - len(u) + logs)


def evidence(S, s, u):
    factor = linalg.cholesky(S + s * np.eye(len(u)), lower=True)
    gap = linalg.solve_triangular(factor, u, lower=True)
    return gap @ gap + 2 * np.log(factor.diagonal()).sum()


def kalman_update(P, H, R):
    cross = H @ P
    return P - cross.T @ linalg.solve(cross @ H.T + R, cross, assume_a="pos")


def mixture(x, m, V, pi):
    logs = np.empty((len(m), len(x)))
    for k, factor in enumerate(np.linalg.cholesky(V)):
        gaps = linalg.solve_triangular(factor, (x - m[k]).T, lower=True)
        logs[k] = np.log(pi[k]) - 0.5 * np.einsum("ij,ij->j", gaps, gaps) - np.log(factor.diagonal()).sum()
    return special.logsumexp(logs, axis=0).sum() - 0.5 * x.size * np.log(2 * np.pi)


def logistic_hessian(x, w):
    chance = special.expit(x @ w)
    return x.T @ ((chance * (1 - chance))[:, None] * x)


def logistic_loss(x, t, w):
    score = x @ w
    return np.logaddexp(0, score).sum() - t @ score


def cross_entropy(x, m, l):
    scores = x @ m.T
    return (special.logsumexp(scores, axis=1) - scores[np.arange(len(x)), l - 1]).sum()


def logistic_slope(z):
    chance = special.expit(z)
    return chance * (1 - chance)


CHANCE = r"\frac{1}{1 + e^{-w^T x_i}}"
LOSS = rf"-\sum_{{i=1}}^n \left(t_i \log {CHANCE} + (1 - t_i) \log\left(1 - {CHANCE}\right)\right)"
ROWS = {
    "least squares": (r"(X^T X)^{-1} X^T y", lambda X, y: linalg.solve(X.T @ X, X.T @ y, assume_a="pos")),
    "squared error": (r"\|y - X w\|^2", lambda X, y, w: np.sum((y - X @ w) ** 2)),
    "its gradient": (r"\nabla_w \|y - X w\|^2", lambda X, y, w: 2 * (X.T @ (X @ w - y))),
    "logistic loss": (LOSS, logistic_loss),
    "logistic gradient": (rf"\nabla_w \left({LOSS}\right)", lambda x, t, w: x.T @ (special.expit(x @ w) - t)),
    "logistic Hessian": (rf"\nabla_w \nabla_w \left({LOSS}\right)", lambda x, t, w: logistic_hessian(x, w)),
    "cross entropy": (r"-\sum_{i=1}^n \log \frac{e^{m_{l_i}^T x_i}}{\sum_{k=1}^K e^{m_k^T x_i}}", cross_entropy),
    "mixture": (r"\sum_{i=1}^n \log \sum_{k=1}^K \pi_k \mathcal{N}(x_i; m_k, V_k)", mixture),
    "kernel": (r"e^{-\|x_i - m_k\|^2 / s}", lambda x, m, s: np.exp(-distance.cdist(x, m, "sqeuclidean") / s)),
    "divergence": (r"\frac12 (\operatorname{tr}(S^{-1} P) + u^T S^{-1} u - p + \log \frac{|S|}{|P|})", divergence),
    "evidence": (r"u^T (S + s I)^{-1} u + \log \det (S + s I)", evidence),
    "Kalman update": (r"P - P H^T (H P H^T + R)^{-1} H P", kalman_update),
    "solve": (r"A^{-1} u", lambda A, u: np.linalg.solve(A, u)),
    "definite solve": (r"S^{-1} u", lambda S, u: linalg.cho_solve(linalg.cho_factor(S), u)),
    "definite inverse": (r"\nabla_S \log \det S", lambda S: np.linalg.inv(S)),
    "log-determinant": (r"\log \det S", lambda S: 2 * np.log(np.linalg.cholesky(S).diagonal()).sum()),
    "quadratic form": (r"u^T A v", lambda A, u, v: u @ A @ v),
    "chain": (r"A B H^T", lambda A, B, H: A @ (B @ H.T)),
    "Frobenius": (r"\|A - B\|_F^2", lambda A, B: np.linalg.norm(A - B) ** 2),
    "softmax": (r"\frac{e^{a_k}}{\sum_{j=1}^N e^{a_j}}", lambda a: special.softmax(a)),
    "variance": (r"\frac{1}{N} \sum_{j=1}^N (a_j - \frac{1}{N} \sum_{k=1}^N a_k)^2", lambda a: np.var(a)),
    "relative entropy": (r"\sum_{j=1}^N f_j \log \frac{f_j}{g_j}", lambda f, g: f @ np.log(f / g)),
    "Poisson": (
        r"\sum_{j=1}^N \log \mathrm{Poisson}(c_j; s)",
        lambda c, s: c.sum() * np.log(s) - len(c) * s - special.gammaln(c + 1).sum(),
    ),
    "normal density": (
        r"\mathcal{N}(z; 1, s^2)",
        lambda z, s: np.exp(-0.5 * ((z - 1) / s) ** 2) / (np.sqrt(2 * np.pi) * s),
    ),
    "Gamma density": (
        r"\frac{3^s}{\Gamma(s)} r^{s - 1} e^{-3 r}",
        lambda r, s: np.exp(s * np.log(3) - special.gammaln(s) + (s - 1) * np.log(r) - 3 * r),
    ),
    "softplus": (r"\log(1 + e^z)", lambda z: np.logaddexp(0, z)),
    "logistic slope": (r"\frac{d}{dz} \frac{1}{1 + e^{-z}}", logistic_slope),
    "cubic": (r"z^3 - 2 z + s", lambda z, s: z * z * z - 2 * z + s),
}


def best_times(functions, arguments):
    best = [np.inf] * len(functions)
    for _ in range(REPEATS):
        for place, function in enumerate(functions):
            start = time.process_time()
            function(*arguments)
            best[place] = min(best[place], time.process_time() - start)
    return best


def main(only):
    values, slowest = draw(), 0.0
    for name, (latex, peer) in ROWS.items():
        if only and name not in only:
            continue
        args = list(inspect.signature(peer).parameters)
        function, arguments = derive.function(latex, args, GIVEN), [values[arg] for arg in args]
        np.testing.assert_allclose(function(*arguments), peer(*arguments), rtol=1e-7, atol=1e-9)
        with threadpool_limits(1):
            ours, theirs = best_times((function, peer), arguments)
        slowest = max(slowest, ours / theirs)
        print(f"{name:20} {1000 * ours:8.2f} ms  {ours / theirs:.2f} times its peer's")
    return int(slowest > LIMIT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
