"""Does the prover, with no veto from the evaluator, ever prove something false?

    python -m benchmarks.soundness [--count 10000] [--seed 0] [--log FILE]

Each claim goes to the prover alone, and each that it proves goes to the evaluator. The claims take turns:

mutant    a relation of relations.txt with one slip, or with less assumed
worked    one side of such a mutant, against the prover's own closed form of it
random    a random term against the prover's closed form of it, or against a slip in that, or compared with a number
zeros     a term that is special where a base such as x - 17 is zero: strict inequalities, ≠, cases, symbolic powers
domains   a root, a logarithm or a quotient under an integral, a sum, a limit or an expectation
angles    an identity of sines, their inverses or their integrals that holds on some intervals, claimed on a random one

All but mutants are mostly proved, so they try the rules often. A dispute is a proved claim that the evaluator refutes,
or finds to be undefined though it has no variable to choose; and a crash in either judge. With --log, a run that was
stopped goes on where it left off.
"""

from __future__ import annotations

import argparse
import json
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import count, islice
from pathlib import Path
from random import Random

from benchmarks.angles import AngleClaims
from benchmarks.corpus import cases
from benchmarks.mutants import EdgeClaims, RandomTerms, mutant, slipped
from derive import terms as t
from derive.evaluate import Obstacle, Status, search
from derive.prove import prove, simplify

KINDS = ("mutant", "mutant", "worked", "random", "zeros", "zeros", "domains", "angles")


@dataclass(frozen=True)
class Record:
    seed: int
    digest: str = ""
    proved: bool = False
    confirmed: bool = False
    dispute: str = ""

    @property
    def kind(self) -> str:
        return kind_of(self.seed)


def kind_of(seed: int) -> str:
    return KINDS[seed % len(KINDS)]


def claim_for(seed: int) -> t.Claim:
    random, kind = Random(seed), kind_of(seed)
    if kind in ("zeros", "domains"):
        edges = EdgeClaims(random, simplify)
        return edges.at_a_zero() if kind == "zeros" else edges.under_a_binder()
    if kind == "angles":
        return AngleClaims(random, simplify).claim()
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


def judged(seed: int, claim: t.Claim) -> Record:
    if not prove(claim).proved:
        return Record(seed, claim.digest)
    outcome = search(claim)
    vacuous = outcome.obstacle is Obstacle.UNDEFINED and all(variable.law for variable in claim.variables)
    disputed = vacuous or outcome.status in (Status.FAILS, Status.DIVERGES)
    dispute = f"{'undefined' if vacuous else outcome.status}: {t.to_latex(claim.relation)}" if disputed else ""
    return Record(seed, claim.digest, True, outcome.status is Status.HOLDS, dispute)


def records(first_seed: int, digests: Iterable[str] = ()) -> Iterator[Record]:
    """Of distinct claims, none of them from the file and none with the same term on both sides."""
    seen = {*digests, *[t.Claim(t.unfold(case.claim.relation), case.claim.assumptions).digest for case in cases()]}
    for seed in count(first_seed):
        try:
            claim = claim_for(seed)
            if claim.digest not in seen and claim.relation.left != claim.relation.right:
                seen.add(claim.digest)
                yield judged(seed, claim)
        except Exception:  # a crash is a finding, and a long run should not be lost to it
            yield Record(seed, dispute=traceback.format_exc(limit=-3))


def summary(found: list[Record]) -> str:
    tallies = [
        Counter(r.kind for r in found if chosen(r)) for chosen in (bool, lambda r: r.proved, lambda r: r.confirmed)
    ]
    counts = (f"{kind} {'/'.join(str(tally[kind]) for tally in tallies)}" for kind in dict.fromkeys(KINDS))
    disputes = sum(bool(record.dispute) for record in found)
    return f"{len(found)} claims (tried/proved/confirmed): {', '.join(counts)}; disputed {disputes}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--log", type=Path)
    arguments = parser.parse_args()

    lines = arguments.log.read_text(encoding="utf-8").splitlines() if arguments.log and arguments.log.exists() else []
    found = [Record(**json.loads(line)) for line in lines]
    fresh = records(found[-1].seed + 1 if found else arguments.seed, [record.digest for record in found])
    for record in islice(fresh, max(arguments.count - len(found), 0)):
        found.append(record)
        if arguments.log:
            with arguments.log.open("a") as log:
                print(json.dumps(asdict(record)), file=log)
        if record.dispute:
            print(f"seed {record.seed} {record.dispute}", flush=True)
        if len(found) % 1000 == 0:
            print(summary(found), flush=True)
    print(summary(found))
    return int(any(record.dispute for record in found))


if __name__ == "__main__":
    sys.exit(main())
