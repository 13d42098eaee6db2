"""Evidence that a relation means nothing: its brackets, its declarations or its shapes do not fit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derive.context import facts
from derive.context.facts import FactSource, Force
from derive.context.links import Link, Role
from derive.diagnose.answers import Answer
from derive.diagnose.complaints import Complaint, Proofread, new_sides
from derive.diagnose.near import WORK_IN_DOUBT
from derive.diagnose.trials import Diagnosis, Result, Trials, alarm
from derive.edits import factors, scripts, tiers
from derive.edits.search import FixSearch
from derive.edits.slips import RIGHT, SIGN, Slip, Splice
from derive.elaborate.readings import read
from derive.elaborate.recipes import Mode, Recipe
from derive.forms.choices import Choice
from derive.forms.errors import Flaw, ReadingError, Reason
from derive.forms.notation.items import core, items_of, scripts_of
from derive.forms.notation.resolver import Words
from derive.judgement import seems_to_hold
from derive.syntax import Node
from derive.verdicts import Evidence, Verdict

_ANY_ORDER = 99
_OTHER_LAYOUTS = [
    Recipe().choosing(choice)
    for choice in (
        Choice.LISTS_ARE_COLUMNS,
        Choice.PRIMES_TRANSPOSE,
        Choice.OTHER_CALLS,
        Choice.ROW_GRADIENTS,
        Choice.TRANSPOSED_JACOBIANS,
    )
]
_EVIDENCE = {
    Flaw.BRACKET: Evidence.MALFORMED,
    Flaw.DANGLING_SIGN: Evidence.MALFORMED,
    Flaw.UNDECLARED: Evidence.DECLARED,
    Flaw.DECLARED_SHAPES: Evidence.SHAPES,
}


def evidence(trials: Trials) -> Diagnosis | None:
    if trials.made or not trials.unread or (error := trials.unread[0].error).flaw not in _EVIDENCE:
        return None
    link = trials.link
    if _EVIDENCE[error.flaw] is Evidence.MALFORMED:
        # A bracket may close in the next inline formula, and a last + may lead to the next display.
        harmless = (
            error.side != link.left if error.flaw is Flaw.DANGLING_SIGN else error.side == link.left and not link.opens
        )
        if harmless or (not link.display and link.scope.admits(FactSource.USE)):
            return None
    return Diagnosis(
        alarm(Answer(Verdict.UNCHECKED, str(error)), _EVIDENCE[error.flaw], has_value=False), trials.unread[0]
    )


def misfit(trials: Trials) -> Diagnosis | None:
    """Shapes that were only inferred do not fit, and one edit makes them fit and the relation hold."""
    link = trials.link
    unread = next((found for found in trials.unread if found.error.reason is Reason.UNKNOWN_SHAPES), None)
    if not unread or not link.display or link.sign != "=" or unread.recipe.mode is not Mode.IDENTITY:
        return None
    if any(found.force < Force.CURRENT for found in unread.recipe.unfolded):
        return None
    # The prose may have given these letters their shapes for another purpose.
    recipe = unread.recipe if unread.error.flaw else unread.recipe.choosing(Choice.OTHER_SHAPES)
    fixes = FixSearch(link, WORK_IN_DOUBT // 2, known_false=False).find(recipe, None, tiers.SHAPES)
    found = Answer(Verdict.UNCHECKED, "the shapes do not fit", str(unread.error), fixes=fixes)
    return Diagnosis(alarm(found, Evidence.SHAPES)) if fixes else None


def stated_misfit(trials: Trials) -> Diagnosis | None:
    """The text has given every name its shape, they do not fit, and a transpose would make them. A definition too."""
    link = trials.link
    has_shapes = any(fact.property.dims for fact in link.scope.of_kind(facts.Shaped))
    if not has_shapes or not link.display or link.sign not in ("=", ":=") or trials.first(Result.EXCUSES):
        return None
    for side in new_sides(link):
        alone = replace(link, left=side.words, right=side.words, sign="=")
        error = _misreading(alone, Recipe())
        if error and error.flaw is Flaw.STATED_SHAPES and all(_misreading(alone, r) for r in _OTHER_LAYOUTS):
            edits = (
                (slip, slip.applied(side.both)) for kind in (scripts.transpose, factors.order) for slip in kind(side)
            )
            fits = (slip for slip, words in edits if not _misreading(replace(alone, left=words, right=words), Recipe()))
            if fixes := tuple(islice(fits, 2)):
                found = Answer(Verdict.UNCHECKED, "the shapes do not fit", str(error), fixes=fixes)
                return Diagnosis(alarm(found, Evidence.SHAPES))
    return None


def _misreading(link: Link, recipe: Recipe) -> ReadingError | None:
    try:
        read(link, recipe)
    except ReadingError as error:
        return error
    return None


def complaints(side: Proofread) -> Iterator[Complaint]:
    for node in side.tree.walk():
        match node:
            case Node("signed", sign, (Node("signed", again, (operand,)),)) if sign == again and side.link.closes:
                if operand.kind != "number" and side.link.role is Role.DEFINITION:
                    yield Complaint(
                        f"the {sign} stands twice", side.edit(node.start, node.start + 1, f"drop one {sign}")
                    )
            case Node("frac", _, (above, below)) if (top := _order(above)) and (bottom := _order(below)):
                if top[0] > bottom[1] or bottom[0] > top[1]:
                    yield Complaint(f"the orders of {side.text(above)} and {side.text(below)} differ")


def _order(part: Node) -> tuple[int, int] | None:
    """The least and the most order of the half of a derivative: ∂σ² may be once by σ², or twice by σ."""
    items = items_of(part)
    marks = [place for place, item in enumerate(items) if core(item).text in (r"\partial", r"\mathrm{d}")]
    powers = [scripts_of(item)[1] for item in items]
    if marks[:1] != [0] or not all(powers[place].text.isdigit() or not powers[place] for place in marks):
        return None
    least = sum(int(powers[place].text or 1) for place in marks)
    others = [power for place, power in enumerate(powers) if power and place not in marks]
    return least, least + sum(int(power.text) - 1 if power.text.isdigit() else _ANY_ORDER for power in others)


def typed_sign(trials: Trials) -> Diagnosis | None:
    """`=` and `+` share a key. It is the one for the other if the sides around it then agree."""
    link = trials.link
    if link.sign != "=" or not trials.failed or trials.first(Result.SELDOM_FAILS):
        return None
    before, after = link.beside
    if link.before and (sign := _joining_sign(link, before, link.left, link.right)):
        return _mistyped("=", sign, Slip(SIGN, f"change = to {sign}", (Splice(0, 1, (sign,)),)))
    if link.after and _joining_sign(link, link.left, link.right, after):
        return Diagnosis(Answer(Verdict.UNCHECKED, Reason.FOLLOWS_MISTAKE))
    right = Proofread(link, RIGHT)
    for term in right.tree.children[1:] if right.tree.kind == "sum" and not link.names_value else ():
        halves = link.right[: term.start], link.right[term.start + 1 :]
        is_working = len(halves[0]) > 1 and not {link.left, halves[1]} & {halves[0]} and link.left != halves[1]
        if term.text == "+" and is_working and all(_holds(replace(link, right=half)) for half in halves):
            return _mistyped("+", "=", right.edit(term.start, term.start + 1, "change + to =", "="))
    return None


def _joining_sign(link: Link, whole: Words, first: Words, second: Words) -> str | None:
    if second[0] in ("+", "-", "0") or _holds(replace(link, left=whole, right=first)):
        return None
    return next((sign for sign in "+-" if _holds(replace(link, left=whole, right=(*first, sign, *second)))), None)


def _holds(link: Link) -> bool:
    with suppress(ReadingError):
        return seems_to_hold(read(link, Recipe()).claim)
    return False


def _mistyped(typed: str, meant: str, slip: Slip) -> Diagnosis:
    return Diagnosis(
        alarm(Answer(Verdict.UNCHECKED, f"{typed} is typed for {meant}", fixes=(slip,)), Evidence.MALFORMED)
    )
