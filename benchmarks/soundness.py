"""Does the prover, with no veto from the evaluator, ever prove something false?

    python -m benchmarks.soundness [--count 10000] [--seed 0]

Each claim goes to the prover alone, and each that it proves goes to the evaluator. The claims take turns:

mutant    a relation of relations.txt with one slip, or with less assumed
worked    one side of such a mutant, against the prover's own closed form of it
random    a random term against the prover's closed form of it, or against a slip in that, or compared with a number

The second and third kinds are mostly proved, so they try the rules far more often than mutants do.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from benchmarks.corpus import cases
from benchmarks.mutants import RandomTerms, mutant, slipped
from derive import terms as t
from derive.evaluate import search
from derive.prove import prove, simplify

KINDS = ("mutant", "mutant", "worked", "random")


@dataclass
class Tally:
    tried: Counter[str] = field(default_factory=Counter)
    proved: Counter[str] = field(default_factory=Counter)
    confirmed: Counter[str] = field(default_factory=Counter)
    wrong: list[tuple[int, t.Claim]] = field(default_factory=list)

    def __str__(self) -> str:
        counts = (f"{k} {self.tried[k]}/{self.proved[k]}/{self.confirmed[k]}" for k in dict.fromkeys(KINDS))
        return f"{self.tried.total()} claims (tried/proved/confirmed): {', '.join(counts)}; disputed {len(self.wrong)}"


def claim_for(seed: int) -> t.Claim:
    random, kind = Random(seed), KINDS[seed % len(KINDS)]
    if kind == "random":
        term = RandomTerms(random).term()
        if not term.shape and random.random() < 0.25:
            return t.Claim(t.Relation(random.choice((">", ">=", "<=", "!=")), term, random.choice((t.ZERO, t.ONE))))
        value = simplify(term)
        return t.Claim(t.Relation("=", term, slipped(value, random) if random.random() < 0.2 else value))
    claim = mutant(random.choice(cases()).claim, random)
    if kind == "mutant":
        return claim
    side = slipped(claim.relation.left, random)
    return t.Claim(t.Relation("=", side, simplify(side, claim.assumptions)), claim.assumptions)


def claims(first_seed: int) -> Iterator[tuple[int, t.Claim]]:
    """Distinct claims, none of them from the file and none with the same term on both sides."""
    seen = {t.unfold(case.claim.relation) for case in cases() if not case.claim.assumptions}
    for seed in range(first_seed, sys.maxsize):
        claim = claim_for(seed)
        key = claim if claim.assumptions else claim.relation
        if key not in seen and claim.relation.left != claim.relation.right:
            seen.add(key)
            yield seed, claim


def status_of(claim: t.Claim) -> str:
    try:
        return search(claim).status
    except Exception:  # it is printed, and counts as not confirmed; a long run should not be lost to it
        return "crashes"


def run(count: int, first_seed: int = 0, report: bool = False) -> Tally:
    tally = Tally()
    for _, (seed, claim) in zip(range(count), claims(first_seed), strict=False):
        kind = KINDS[seed % len(KINDS)]
        if report and tally.tried.total() % 1000 == 0 and tally.tried:
            print(tally, flush=True)
        tally.tried[kind] += 1
        if prove(claim).proved:
            tally.proved[kind] += 1
            status = status_of(claim)
            tally.confirmed[kind] += status == "holds"
            if status in ("fails", "diverges"):
                tally.wrong.append((seed, claim))
            if report and status in ("fails", "diverges", "crashes"):
                print(f"seed {seed} {status}: {t.to_latex(claim.relation)}", flush=True)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    tally = run(arguments.count, arguments.seed, report=True)
    print(tally)
    return 1 if tally.wrong else 0


if __name__ == "__main__":
    sys.exit(main())
