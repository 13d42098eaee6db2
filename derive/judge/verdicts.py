"""The two judges' answers on one closed claim, made into a verdict."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.evaluate import Obstacle, Outcome, search
from derive.meaning.errors import NOT_EVALUATED, OUR_BUG
from derive.prove import prove
from derive.terms import Claim, Step


@dataclass(frozen=True)
class Judgement:
    """`verdict` is "proved", "tested", "refuted", "ill-formed" or "unchecked"."""

    verdict: str
    reason: str | None = None
    detail: str | None = None
    counterexample: dict[str, str] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    conditions: tuple[str, ...] = ()
    cut_short: bool = False

    @property
    def holds(self) -> bool:
        return self.verdict in ("proved", "tested")


def judge_claim(claim: Claim, effort: str = "full", outcome: Outcome | None = None) -> Judgement:
    """`effort` is the prover's: "full", "quick" or "none". `outcome` is the evaluator's answer, if it is at hand."""
    outcome = outcome or search(claim)
    if outcome.status == "diverges":
        return Judgement("ill-formed", "an integral or series diverges", outcome.detail or None, outcome.counterexample)
    if outcome.status == "out of range":
        return Judgement("ill-formed", "an index leaves its range", outcome.detail or None, outcome.counterexample)
    failed = outcome.status == "fails"
    attempt = None if effort == "none" else prove(claim, "quick" if failed else effort)
    if failed and attempt and attempt.proved:
        return Judgement("unchecked", OUR_BUG, "the prover and the evaluator disagree", outcome.counterexample)
    if failed:
        reason = "the two sides differ" if claim.relation.op == "=" else "the inequality fails"
        return Judgement("refuted", reason, sides_at(outcome), outcome.counterexample)
    if attempt and attempt.proved and outcome.obstacle is not Obstacle.UNDEFINED:  # true of no point is no proof
        conditions = tuple(dict.fromkeys((*attempt.conditions, *outcome.conditions)))
        return Judgement("proved", steps=attempt.steps, conditions=conditions)
    cut_short = bool(attempt and attempt.cut_short)
    if outcome.status == "holds":
        detail = "the search for a proof ran out of time" if cut_short else None
        return Judgement("tested", detail=detail, conditions=outcome.conditions, cut_short=cut_short)
    return Judgement("unchecked", NOT_EVALUATED, outcome.detail or None, cut_short=cut_short)


def sides_at(outcome: Outcome) -> str | None:
    return f"the left is {outcome.left} and the right is {outcome.right}" if outcome.left else None
