"""Fixes for a relation whose evidence needed none. As it is known to be wrong, bolder edits are tried."""

from __future__ import annotations

from dataclasses import replace

from derive.context.facts import FactSource
from derive.context.links import Link
from derive.diagnose.answers import Answer
from derive.diagnose.examine import examine
from derive.diagnose.grounds import is_expansion
from derive.diagnose.trials import Diagnosis, Trials
from derive.edits import tiers
from derive.edits.search import FixSearch, with_slip
from derive.edits.slips import LEFT, RIGHT, Slip, Splice
from derive.elaborate.claims import BY_RATIOS
from derive.elaborate.recipes import Reading, Recipe, Unread
from derive.evaluate import value_at
from derive.forms import constructs as f
from derive.prove import simplify
from derive.terms import ZERO, Rounded, neg, sub, to_latex
from derive.verdicts import CONFIRMED, Evidence, Verdict

_LIKELY = (
    tiers.KEYSTROKES + tiers.MINUS,
    tiers.OPERATORS,
    tiers.POWERS + tiers.SCRIPTS,
    tiers.NAMES,
    tiers.REPEATS,
    tiers.FACTORS,
)
_ALL = (tiers.STRICTNESS, *_LIKELY, (*tiers.STRANGERS, *tiers.BOLD[0]), *tiers.BOLD[1:])
_WORK_WHEN_FALSE, _WORK_WHEN_SUSPECT = 4_000_000, 100_000
_LONGEST_DIFFERENCE = 80  # characters


def with_fixes(link: Link, diagnosis: Diagnosis) -> Answer:
    answer, basis = diagnosis
    if answer.evidence is Evidence.INDICES:
        return replace(answer, fixes=tuple(replace(slip, proved=_proves(link, slip)) for slip in answer.fixes))
    if isinstance(basis, Unread):
        return replace(answer, fixes=_for_unread(link, answer))
    if basis is None:
        return answer
    work = _WORK_WHEN_SUSPECT if answer.verdict is Verdict.SUSPECT else _WORK_WHEN_FALSE
    is_arithmetic = answer.evidence is Evidence.CLOSED and link.sign in ("=", r"\approx")
    # That two sides differ is no reason to write `<` between them, unless their names are declared.
    keeps_sign = is_arithmetic or (link.sign == "=" and answer.verdict is Verdict.SUSPECT)
    fixes = FixSearch(link, work, known_false=True).find(basis.recipe, basis, _ALL[:-1] if keeps_sign else _ALL)
    if is_arithmetic and answer.verdict is Verdict.REFUTED and all(fix.side == LEFT for fix in fixes):
        fixes = (*_right_figure(link, basis), *fixes)
    shows_fix = any(fix.side != LEFT or not link.opens for fix in fixes)
    is_ratio = basis.recipe.premise is not None and basis.recipe.premise.property.bearing in BY_RATIOS
    difference = (
        None
        if shows_fix or is_ratio or is_expansion(link, basis) or answer.verdict is not Verdict.SUSPECT
        else _difference(basis)
    )
    return replace(answer, fixes=fixes, detail="; ".join(filter(None, (answer.detail, difference))) or None)


def _right_figure(link: Link, reading: Reading) -> tuple[Slip, ...]:
    """The value of the left side in the place of a wrong number, to as many places."""
    figure, left = link.sides()[1], reading.claim.relation.left
    if not isinstance(figure, f.Number) or left.shape or any(isinstance(part, Rounded) for part in left.walk()):
        return ()
    try:
        digits = f"{value_at(left, {}):.{len(figure.digits.partition('.')[2])}f}"
    except ValueError:  # it was told from the right side, but cannot be pinned down
        return ()
    slip = Slip(RIGHT, f"change {figure.digits} to {digits}", (Splice(0, len(link.right), tuple(digits)),))
    verdict = examine(Trials(with_slip(link, slip))).answer.verdict
    return (replace(slip, proved=verdict is Verdict.PROVED),) if verdict in CONFIRMED else ()


def _proves(link: Link, slip: Slip) -> bool:
    return link.sign == "=" and examine(Trials(with_slip(link, slip))).answer.verdict is Verdict.PROVED


def _for_unread(link: Link, answer: Answer) -> tuple[Slip, ...]:
    declared = Recipe(tuple(found for found in link.scope.definitions if found.source is FactSource.DIRECTIVE))
    if answer.evidence is Evidence.MALFORMED:
        return FixSearch(link, _WORK_WHEN_SUSPECT, known_false=True).find(declared, None, (tiers.BRACKETS,))
    return FixSearch(link, _WORK_WHEN_FALSE, known_false=True).find(declared, None, (*_LIKELY[2:], tiers.BOLD[0]))


def _difference(reading: Reading) -> str | None:
    relation = reading.claim.relation
    gap = simplify(sub(relation.left, relation.right))
    lacking, surplus = to_latex(gap), to_latex(neg(gap))
    words = f"the right has {surplus} too much" if len(surplus) < len(lacking) else f"the right lacks {lacking}"
    return words if gap != ZERO and len(words) <= _LONGEST_DIFFERENCE else None
