"""Whether a relation that one edit would mend may be right as it stands, by something that we could not model."""

from __future__ import annotations

from dataclasses import replace

from derive.context import facts
from derive.context.clauses import Cue
from derive.context.facts import Fact, Gap
from derive.context.links import Link
from derive.diagnose.answers import Answer, Support
from derive.diagnose.grounds import failure
from derive.diagnose.trials import Diagnosis, unread_answer, unread_words
from derive.edits.search import with_slip
from derive.edits.slips import LEFT, Slip
from derive.elaborate.recipes import Mode, Reading, value_names
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.errors import Reason
from derive.forms.queries import difference, find, head_symbol
from derive.terms import Apply, Call
from derive.verdicts import Evidence, Verdict

_LONG_CLAIM = 13  # distinct terms, in a claim that is hardly one edit from holding by chance
_OF_COEFFICIENTS = ("+", "-", r"\frac", "{", "}")
_FACTOR_BEFORE = 12  # words before an exponent, in which its base is sought
_BY_A_FACT = Answer(
    Verdict.UNCHECKED, Reason.NEEDS_CONTEXT, "it holds if a function is even, or a name is 1 or another"
)


def hedged_alarm(link: Link, base: Reading, fixes: tuple[Slip, ...], kind: Evidence) -> Diagnosis | None:
    """Where a hypothesis could explain it, the alarm stands only if the same edit also mends the next link."""
    # A logarithm of -x has a value if the text has made x negative, so a sign is no slip for leaving it none.
    if not (found := failure(link, base, kind, may_be_undefined=not changes_coefficient(link, fixes[0]))):
        return None
    for fact in unread_words(link, base):
        if _may_explain(fact, link, base, fixes[0]):
            found = replace(found, needs=Support.SAME_EDIT, instead=unread_answer(fact))
    diagnosis = Diagnosis(replace(found, fixes=fixes))
    may_use_a_fact = not (found.needs or link.stands_alone) and _may_use_a_fact(link, fixes[0], base.recipe.choices)
    return by_a_fact(diagnosis) if may_use_a_fact else diagnosis


def by_a_fact(found: Diagnosis) -> Diagnosis:
    """The alarm, hedged against some fact about its names that the text may have given."""
    answer = found.answer
    return found if answer.needs else Diagnosis(replace(answer, needs=Support.SAME_EDIT, instead=_BY_A_FACT))


def _may_use_a_fact(link: Link, fix: Slip, choices: frozenset[Choice]) -> bool:
    """The step holds as it stands if an unknown function is even, or if two of its names are equal."""
    sides = link.sides(choices)
    written, mended = sides[fix.side], with_slip(link, fix).sides(choices)[fix.side]
    match difference(written, mended):
        case ([old], [new]) if old == f.Neg(new) or new == f.Neg(old):  # R(τ) + R(-τ) = 2R(τ)
            before, after = ([call.arguments for call in find(f.Call, side)] for side in (written, mended))
            return after.count((old,)) < before.count((old,))
        case ([f.Symbol() as old], [f.Symbol() as new]) if old.name == new.name and bool(old.scripts) != bool(
            new.scripts
        ):
            return new not in find(f.Symbol, written)  # each m_i may be one m
        case ([f.Symbol() as old], [f.Symbol() as new]) | ([f.Call(old)], [f.Call(new)]) if fix.side == LEFT:
            left, right = ({*find(f.Symbol, side), *(call.function for call in find(f.Call, side))} for side in sides)
            return old not in right and new in left  # u / (u + v) = u / 2u
    return False


def _may_explain(fact: Fact[facts.Unmodelled], link: Link, base: Reading, fix: Slip) -> bool:
    """Whether the relation may be right as it stands, by words that we could not model.

    Then it holds both with the edit and without. A projection's square can be dropped so, but hardly a term's sign.
    """
    subject = head_symbol(fact.subject) if fact.subject else None
    is_property = subject is not None and fact.property.gap >= Gap.PROPERTY
    if not subject and fact.property.gap is Gap.PROPERTY and not changes_coefficient(link, fix):
        return True
    is_sure = is_long(base) and Cue.ROUGHLY not in link.cues
    if subject and changes_coefficient(link, fix) and (is_sure or (is_property and not link.stands_alone)):
        return is_property and _may_turn_sign(subject, fact.property.gap, link, base, fix)
    if is_sure:
        if not subject:
            return False
        words = (link.left, link.right)[fix.side]
        nearby = (words[max(0, part.start - _FACTOR_BEFORE) : part.end + 1] for part in fix.splices)
        is_at_fix = any(subject.name.latex in part for part in nearby) or subject.name.latex not in words
        mended = fix.applied((link.left, link.right))
        is_at_fix |= mended.count(subject.name.latex) != words.count(subject.name.latex)  # y² = 1 for a label ±1
        return is_at_fix and (is_property or link.stands_alone)
    needs_no_words = link.claimed or (_is_plain_algebra(base) and Cue.ROUGHLY not in link.cues)
    return is_property or (link.stands_alone and (subject is not None or not needs_no_words))


def _may_turn_sign(subject: f.Symbol, gap: Gap, link: Link, base: Reading, fix: Slip) -> bool:
    """An odd function may, and so may a skew matrix or symmetric noise right after the sign. A plain number cannot."""
    if any(call.function.name == subject.name for call in find(f.Call, *link.sides(base.recipe.choices))):
        return True
    following = (link.left, link.right)[fix.side][fix.splices[0].end :]
    leads = subject.name.latex == next((word for word in following if word not in "({"), None)
    is_number = gap is Gap.PROPERTY and not any(name.dims or name.law for name in base.claim.variables)
    return (leads and not is_number) or (gap is Gap.ALGEBRA and not is_long(base))


def _is_plain_algebra(reading: Reading) -> bool:
    """Both sides have the same few numbers. One unknown may be solved for, and matrices may commute by hypothesis."""
    names = reading.claim.variables
    is_identity = reading.recipe.mode is Mode.IDENTITY and not reading.definitions and not reading.lonely_names
    return is_identity and len(names) > 1 and not reading.has(Call) and not any(name.dims or name.law for name in names)


def is_long(reading: Reading) -> bool:
    relation = reading.claim.relation
    is_varied = len(value_names(relation)) > 1 or reading.has(Apply) or len(reading.definitions) > 1
    return is_varied and sum(1 for _ in relation.walk()) >= _LONG_CLAIM


def changes_coefficient(link: Link, fix: Slip) -> bool:
    """It changes only a sign or a number. A hypothesis may take a power away, as in P² = P, but hardly make 2 a 3."""
    words, (start, end, pieces) = (link.left, link.right)[fix.side], fix.splices[0]
    changed = [word if isinstance(word, str) else "" for word in (*words[start:end], *pieces)]
    if "^" in words[max(0, start - 2) : start] and words[start - 1] in "^{":
        return len(changed) == 2 and all(map(str.isdigit, changed)) and "-" not in words[start - 1 : end]
    return all(word.isdigit() or word in _OF_COEFFICIENTS for word in changed)
