"""The prover beside plain SymPy, on the true equations of relations.txt that SymPy can hold.

    python -m benchmarks.prover_speed [--every 1]

We prove each for all sizes, and the time includes writing the steps. SymPy gets the difference of the two sides, with
every size of a matrix or a family set to 3, and runs `doit` and `simplify` on it with a fresh cache. It is stopped
after two seconds, which then count as its time. Both are timed in CPU seconds, after their imports.
"""

from __future__ import annotations

import argparse
import signal
import time
from dataclasses import dataclass
from statistics import median
from typing import Any

import sympy
from sympy.core.cache import clear_cache

from benchmarks.corpus import Case, cases
from derive import terms as t
from derive.prove import prove, to_sympy

LIMIT = 2.0


class OutOfTime(BaseException):
    pass


@dataclass(frozen=True)
class Timing:
    topic: str
    ours: float
    proved: bool
    theirs: float
    zero: bool


def at_size_three(claim: t.Claim) -> t.Term:
    sizes = {size for variable in claim.variables for size in variable.dims}
    sizes |= {axis.high for variable in claim.variables for axis in variable.over}
    values = {size: t.number(3) for size in sizes if isinstance(size, t.Var)}
    return t.instantiate(t.unfold(t.sub(claim.relation.left, claim.relation.right)), values)


def simplifies_to_zero(difference: Any) -> bool:
    result = sympy.simplify(difference.doit())
    if result.is_Matrix and not getattr(result, "is_ZeroMatrix", False):
        return all(entry == 0 for entry in sympy.simplify(result.as_explicit().doit()))
    return result == 0 or bool(getattr(result, "is_ZeroMatrix", False))


def timed(case: Case) -> Timing | None:
    try:
        difference = to_sympy(at_size_three(case.claim))
    except (ValueError, TypeError, NotImplementedError):
        return None
    start = time.process_time()
    proved = prove(case.claim).proved
    ours = time.process_time() - start
    clear_cache()
    start = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, LIMIT)
    try:
        zero = simplifies_to_zero(difference)
    except (OutOfTime, Exception):
        zero = False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return Timing(case.topic, ours, proved, time.process_time() - start, zero)


def row(name: str, timings: list[Timing]) -> str:
    ours, theirs = median(x.ours for x in timings), median(x.theirs for x in timings)
    decided = f"{sum(x.proved for x in timings):8}{sum(x.zero for x in timings):8}"
    return f"{name:24}{len(timings):6}{decided}{ours * 1e3:10.1f}{theirs * 1e3:10.1f}{theirs / ours:8.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--every", type=int, default=1, help="time only every so-manyth relation")

    def stop(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGVTALRM, stop)
    chosen = [case for case in cases() if case.truth and case.claim.relation.op == "=" and not case.claim.assumptions]
    for case in chosen[:3]:
        timed(case)  # both sides finish their lazy imports
    timings = [timing for case in chosen[:: parser.parse_args().every] if (timing := timed(case))]
    print(f"{'':30}{'decided by':>16}{'median ms':>20}")
    print(f"{'topic':24}{'count':>6}{'us':>8}{'SymPy':>8}{'us':>10}{'SymPy':>10}{'ratio':>8}")
    for topic in dict.fromkeys(timing.topic for timing in timings):
        print(row(topic, [timing for timing in timings if timing.topic == topic]))
    print(row("all", timings))
    print(row("those SymPy decides", [timing for timing in timings if timing.zero]))


if __name__ == "__main__":
    main()
