"""The two judges' answers on one closed claim, made into a verdict."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive import evaluate
from derive.evaluate import Obstacle, Outcome, Status, search
from derive.forms.errors import Reason
from derive.prove import Effort, prove
from derive.terms import Claim, Step
from derive.verdicts import CONFIRMED, Verdict


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str | None = None
    detail: str | None = None
    counterexample: dict[str, str] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    conditions: tuple[str, ...] = ()
    cut_short: bool = False

    @property
    def holds(self) -> bool:
        return self.verdict in CONFIRMED


def judge_claim(claim: Claim, effort: Effort | None = Effort.FULL, outcome: Outcome | None = None) -> Judgement:
    """With no `effort`, no proof is sought. `outcome` is the evaluator's answer, if it is at hand."""
    outcome = outcome or search(claim)
    if outcome.status is Status.DIVERGES:
        return Judgement(
            Verdict.ILL_FORMED, "an integral or series diverges", outcome.detail or None, outcome.counterexample
        )
    if outcome.status is Status.OUT_OF_RANGE:
        return Judgement(
            Verdict.ILL_FORMED, "an index leaves its range", outcome.detail or None, outcome.counterexample
        )
    failed = outcome.status is Status.FAILS
    attempt = prove(claim, Effort.QUICK if failed else effort) if effort else None
    if failed and attempt and attempt.proved:
        return Judgement(
            Verdict.UNCHECKED, Reason.OUR_BUG, "the prover and the evaluator disagree", outcome.counterexample
        )
    if failed:
        reason = "the two sides differ" if claim.relation.op == "=" else "the inequality fails"
        return Judgement(Verdict.REFUTED, reason, sides_at(outcome), outcome.counterexample)
    if attempt and attempt.proved and outcome.obstacle is not Obstacle.UNDEFINED:  # true of no point is no proof
        conditions = tuple(dict.fromkeys((*attempt.conditions, *outcome.conditions)))
        return Judgement(Verdict.PROVED, steps=attempt.steps, conditions=conditions)
    cut_short = bool(attempt and attempt.cut_short)
    if outcome.status is Status.HOLDS and claim.relation.op == "!=" and claim.relation.free:
        return Judgement(
            Verdict.UNCHECKED, Reason.NOT_EVALUATED, "no sample can show that two sides never meet", cut_short=cut_short
        )
    if outcome.status is Status.HOLDS:
        detail = "the search for a proof reached its limit" if cut_short else None
        return Judgement(Verdict.TESTED, detail=detail, conditions=outcome.conditions, cut_short=cut_short)
    return Judgement(Verdict.UNCHECKED, Reason.NOT_EVALUATED, outcome.detail or None, cut_short=cut_short)


def seems_to_hold(claim: Claim) -> bool:
    """By a light search, and with no proof."""
    return evaluate.screen(claim) is not False and search(claim, evaluate.Effort.LIGHT).status is Status.HOLDS


def sides_at(outcome: Outcome) -> str | None:
    return f"the left is {outcome.left} and the right is {outcome.right}" if outcome.left else None
