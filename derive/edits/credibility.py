"""Whether an edit that makes a relation hold is evidence of a slip, and not an accident."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence, Set

from derive.context import facts
from derive.context.links import Link
from derive.edits.slips import LEFT, SIGN, Slip
from derive.elaborate.recipes import Mode, Reading, value_names
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import PRIME
from derive.forms.queries import differing_parts, find, free_names, has, key_of, names_in, operands, spell
from derive.terms import Covariance, Expect, Term, Var, alpha_equal


def is_credible(link: Link, edited: Link, slip: Slip, base: Reading | None, fixed: Reading, known_false: bool) -> bool:
    if slip.side == SIGN:
        return True
    after = edited.sides(fixed.recipe.choices)
    is_written_out = (r"\dots" in link.left) != (r"\dots" in link.right)
    if after[0] == after[1] and not is_written_out:
        return False  # two sides that merely look alike
    if base is None and known_false:
        return True
    before = link.sides(fixed.recipe.choices)
    old, new, other = before[slip.side], after[slip.side], before[1 - slip.side]
    if pointless(new) > pointless(old):
        return False
    if link.sign == r"\propto" and new == f.ZERO:
        return False  # that is proportional to anything
    if known_false:
        return True
    if sorted(edited.left) == sorted(edited.right) and sorted(link.left) == sorted(link.right):
        return False  # the sides were two orders of the same words, and the edit only makes them one
    if all(map(_is_acronym, (link.left, link.right))):
        return False  # two names, and no products
    if sorted(edited.left + edited.right) == sorted(link.left + link.right) and _is_unit(other):
        return False  # QᵀQ = I may well be followed by QQᵀ = I, for a Q that we did not know to be square
    if _marks(new) < _marks(old):
        return False  # a star may be a conjugate, an optimum or a dual
    if link.names_value and slip.side == LEFT:
        return False  # that would name something else
    if _loose_indices(f.Row(after)) > _loose_indices(f.Row(before)):
        return False
    is_shift = _only_turns_offset(link, old, new) or _only_mends_script(link, old, new, fixed)
    if not is_shift and _renames(link, [_written(side) for side in before], [_written(side) for side in after]):
        return False
    if find(f.Remainder, new) != find(f.Remainder, old):
        return False  # a larger remainder hides anything
    if _calls(new) < _calls(old):
        return False  # a function is not a factor, to be dropped or swapped for one
    if _bound_conditions(new) < _bound_conditions(old):
        return False  # ∫ p(y | θ) p(θ | x) dθ = p(y | x) holds with x for θ, but the author has left x out rightly
    brought_in = other in operands(new) and other not in operands(old)
    is_remnant = not link.opens and old in operands(new) and old in operands(other)  # all else has cancelled
    if (isinstance(old, f.Symbol) and not is_remnant) or (isinstance(other, f.Symbol) and brought_in):
        return False  # some name always equals the other side, and any name equals itself
    alike = type(after[0]) is type(after[1]) and alpha_equal(*fixed.claim.relation.children)
    if alike and not fixed.definitions and fixed.recipe.mode is Mode.IDENTITY:
        return False
    return base is None or _keeps_meaning(link, base, fixed, is_shift)


def _only_turns_offset(link: Link, old: Form, new: Form) -> bool:
    """x_{t+1} for x_{t-1}, in a step. Nobody's notes say that those are equal, though their moments may be."""
    *_, (written, meant) = differing_parts(old, new)
    scripts = zip(written.children, meant.children, strict=False) if isinstance(written, f.Symbol) else ()
    match [pair for pair in scripts if pair[0] != pair[1]]:
        case [(f.Script(_, f.Add((index, offset))), f.Script(_, f.Add((same, turned))))] if index == same:
            is_turned = turned == f.Neg(offset) or offset == f.Neg(turned)
            return is_turned and not link.stands_alone and not has(old, f.Expect, f.Covariance)
    return False


def _only_mends_script(link: Link, old: Form, new: Form, fixed: Reading) -> bool:
    """x_j for x_i, or ω_0 for ω, in a step that does other work.

    But σ_{xy} may be σ_{yx}, and the members of a sample have the same moments.
    """
    *_, (written, meant) = differing_parts(old, new)
    if not (isinstance(written, f.Symbol) and isinstance(meant, f.Symbol) and written.name == meant.name):
        return False
    ours, theirs = (sorted(script.text for script in symbol.scripts) for symbol in (written, meant))
    related = (fact for fact in link.scope.known if isinstance(fact.property, facts.Equals | facts.Holds))
    forms = (find(f.Symbol, fact.subject, *fact.property.forms) for fact in related if fact.subject)
    is_tied = any(written in symbols and meant in symbols for symbols in forms)
    return ours != theirs and not (is_tied or link.stands_alone or fixed.has(Expect, Covariance))


def _keeps_meaning(link: Link, base: Reading, fixed: Reading, is_shift: bool) -> bool:
    if Choice.NARROW_SUMS in fixed.open_choices - base.open_choices:
        return False  # the edit brought an index into a term that the sum does not reach
    unfolded = ([value_names(side) for side in reading.claim.relation.children] for reading in (base, fixed))
    if (not is_shift and _renames(link, *unfolded)) or _random_names(fixed) < _random_names(base) - strangers(link):
        return False
    scalars = {variable.name for variable in base.claim.variables if not variable.dims}
    reshaped = any(variable.dims and variable.name in scalars for variable in fixed.claim.variables)
    return not reshaped and _idle_expectations(fixed) <= _idle_expectations(base)


def _idle_expectations(reading: Reading) -> int:
    def is_random(term: Term) -> bool:
        if isinstance(term, Var):
            return term.law is not None
        return not isinstance(term, Expect | Covariance) and any(map(is_random, term.children))

    return sum(isinstance(part, Expect) and not is_random(part.body) for part in reading.claim.relation.walk())


def _family(symbol: f.Symbol) -> str:
    return spell(symbol, [place for place, (_, text) in enumerate(key_of(symbol)[1]) if text == "#"])


def _written(side: Form) -> set[str]:
    return set(map(_family, find(f.Symbol, side)))


def strangers(link: Link) -> set[str]:
    """The names that no other statement has."""
    lone = (fact.subject for fact in link.scope.of_kind(facts.UsedAs) if fact.property.use is facts.Use.ONLY_HERE)
    return {_family(symbol) for symbol in lone if isinstance(symbol, f.Symbol)}


def is_sibling(edited: Link, fixed: Reading) -> bool:
    """The edit makes it an earlier statement over again, but for its signs and the order of its parts."""
    left, right = edited.sides(fixed.recipe.choices)
    earlier = (found.property.value for found in fixed.definitions if found.subject == left)
    return edited.repeats(fixed.facts, fixed.recipe.choices) or _parts(right) in map(_parts, earlier)


def _parts(side: Form) -> Counter[object]:
    parts = (part for part in side.walk() if not isinstance(part, f.Times | f.Neg | f.Bars))  # |x|² is x²
    return Counter(type(part) if part.children else part for part in parts)


def _is_acronym(words: Sequence[str]) -> bool:
    return len(words) > 2 and all(len(word) == 1 and word.isupper() for word in words)


def _is_unit(side: Form) -> bool:
    return isinstance(side, f.Symbol) and side.name.letter == "I"


def _marks(side: Form) -> int:
    symbols = (part for part in side.walk() if isinstance(part, f.Symbol))
    return sum(label != PRIME for symbol in symbols for label in symbol.name.labels)


def _calls(side: Form) -> int:
    special = [applied for applied in find(f.Apply, side) if applied.function == "erf"]
    return len(special) + sum(isinstance(part, f.Call | f.Density | f.Opaque) for part in operands(side))


def _bound_conditions(side: Form) -> int:
    """How many of its probabilities are conditional on the variable of an integral or a sum around them."""
    return sum(
        total.variable in call.arguments[len(call.outcomes) :]
        for total in find(f.Binder, side)
        for call in find(f.Call, total.body)
        if call.function.name in conventions.PROBABILITIES
    )


def _random_names(reading: Reading) -> set[str]:
    """An edit that loses one has turned an expectation into a constant, which the notes may well say that it is."""
    return {variable.name for variable in reading.claim.variables if variable.law}


def _loose_indices(side: Form) -> int:
    """Indices that nothing binds, and sums that do not use theirs."""
    totals = (*find(f.Sum, side), *find(f.Product, side))
    idle = sum(names_in(total.variable).isdisjoint(names_in(total.body)) for total in totals)
    return idle + len(free_names(side) & conventions.SURE_INDICES)


def pointless(side: Form) -> int:
    """How much of it nobody would write: `x - x`, `x / x`, `x^1`, `x / 1`, `1 x`, `0 x`."""
    count = 0
    for part in operands(side):
        match part:
            case f.Add(terms):
                count += sum(f.Neg(term) in terms or _is_zero(term) for term in terms)
                count += sum(isinstance(term, f.Symbol) and terms.count(term) > 1 for term in terms)
            case f.Region(members=members):
                count += len(members) - len(set(members))
            case f.Neg(f.ZERO | f.Neg()) | f.Pow(_, f.ZERO | f.ONE):
                count += 1
            case f.Transpose(f.Symbol(name)):
                count += name in conventions.IDENTITIES
            case f.Div(numerator, denominator):
                count += numerator in (denominator, f.ZERO) or denominator == f.ONE
            case f.Mul(factors):
                count += sum(factor in (f.ZERO, f.ONE) for factor in factors)
    return count


def _is_zero(term: Form) -> bool:
    return isinstance(term, f.Number) and not term.digits.strip("0.")


def _renames(link: Link, before: Sequence[Set[str]], after: Sequence[Set[str]]) -> bool:
    """One side has a where the other has b. Most likely the notes say somewhere that a = b, if they know a at all."""
    gone = (before[0] | before[1]) - (after[0] | after[1])
    matched = (before[0] ^ before[1]) & after[0] & after[1]
    return bool(gone and matched) and gone.isdisjoint(strangers(link))
