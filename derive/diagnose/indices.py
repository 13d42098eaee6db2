"""Index mistakes that show without any evaluation: a sum that does not use its index, or sides that differ in one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.context import facts
from derive.context.facts import Force
from derive.context.links import Link, Role
from derive.context.matching import index_places
from derive.diagnose.complaints import Complaint, Proofread
from derive.edits.slips import RIGHT, Slip, Splice
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Name, name, names
from derive.forms.queries import all_names, find, free_names, has, is_plain, names_in, spell
from derive.syntax.vocabulary import ORDERS

_COUNTS = names("n N m")  # of items; a sum over K groups is rightly divided by N


@dataclass(frozen=True)
class _Total:
    """A sum or a product in its surroundings."""

    form: f.Binder
    index: Name
    whole: Form
    opposite: Form
    side: int
    known: frozenset[Name]  # the indices that are bound around it, or that the relation is about
    link: Link

    @property
    def symbols(self) -> list[f.Symbol]:
        return find(f.Symbol, self.form.body)

    @property
    def noun(self) -> str:
        return "sum" if isinstance(self.form, f.Sum) else "product"

    def complaint(self, what: str) -> str:
        return f"the {self.noun} runs over {self.index.latex}, but {what}"

    def slip(self, message: str, start: int, end: int, *words: str) -> Slip:
        return Slip(self.side, message, (Splice(start, end, words),))


def complaints(side: Proofread) -> Iterator[Complaint]:
    # In `f_n = Σ_n …` the sum has taken the letter that the relation is about.
    left = side.opposite if side.number == RIGHT and side.link.sign not in ORDERS else None
    named = left.base if isinstance(left, f.Pow) else left
    subscripts = all_names(named.scripts) if isinstance(named, f.Symbol) else frozenset()
    known = frozenset().union(*map(free_names, set(side.others) - {side.form}))
    for form, index, outer in _totals(side.form, known):
        total = _Total(form, index, side.form, side.opposite, side.number, outer, side.link)
        if index in names_in(form.body):
            yield from _early_start(total)
            yield from _own_limit(total)
            yield from _other_count(total)
            if index in subscripts:
                yield from _other_index(total)
                if (
                    index not in free_names(side.form)
                    and index in conventions.SURE_INDICES
                    and not has(side.form, f.Opaque)
                ):
                    yield Complaint(total.complaint(f"the left side is about one {index.latex}"))
        elif not _hides_index(total):
            yield from _other_index(total)
            yield from _lost_index(total)
            yield from _idle(total)
    yield from _unmatched(side) if left and side.link.opens and side.link.display and side.link.sign == "=" else ()


def _index_letters(form: Form) -> frozenset[Name]:
    """The free letters in it that are surely indices."""
    symbols = (part for part in form.walk() if isinstance(part, f.Symbol) and not spell(part).endswith("_{in}"))
    scripts = (script for symbol in symbols for script in symbol.scripts)
    return all_names(scripts) & free_names(form) & conventions.SURE_INDICES


def _unmatched(side: Proofread) -> Iterator[Complaint]:
    """Each side has a free index that the other lacks, as in `a_i = 2 b_j`."""
    left, right = side.opposite, side.form
    if (
        not isinstance(left, f.Symbol | f.Derivative | f.Call)
        or isinstance(right, f.Symbol)
        or has(f.Row((left, right)), f.Opaque, f.Cases)
    ):
        return
    ours, theirs = _index_letters(left) - names_in(right), _index_letters(right) - names_in(left)
    # `F_i = -F_j` relates two members of one family.
    is_between_members = not {symbol.name for symbol in find(f.Symbol, left)}.isdisjoint(names_in(right))
    is_tied = any(index.latex in side.link.spoken for index in theirs)  # "if point i lies in cluster k"
    if len(ours) == len(theirs) == 1 and not (is_between_members or is_tied) and side.link.role is not Role.CONDITION:
        yield Complaint(f"the left side has the index {min(ours).latex}, and the right has {min(theirs).latex}")


def _idle(total: _Total) -> Iterator[Complaint]:
    """In the place of its index, its body has one of its limits, or is a numerator that was copied below the bar."""
    numerators = (part.numerator for part in find(f.Div, total.whole) if part.denominator == total.form)
    copied = all_names(script for symbol in total.symbols for script in symbol.scripts)
    if total.form.body not in numerators:
        limits = {limit.name for limit in (total.form.low, total.form.high) if is_plain(limit)}
        across = find(f.Symbol, *(other.body for other in find(f.Binder, total.whole, total.opposite)))
        counted = {symbol.name for symbol in across if total.index in all_names(symbol.scripts)}
        has_twin = any(symbol.name in counted for symbol in total.symbols)  # x_k here, and x_i in another total
        copied &= limits if has_twin else limits - total.known
    if copied:
        yield Complaint(total.complaint(f"its body uses {min(copied).latex}"))


def _other_count(total: _Total) -> Iterator[Complaint]:
    """A mean of n terms that divides by N."""
    high = total.form.high
    for product in find(f.Mul, total.whole) if is_plain(high) and total.form.low == f.ONE else ():
        match [factor for factor in product.factors if not isinstance(factor, f.Times)]:
            case [f.Div(f.ONE, f.Symbol(count, ()) | f.Add((f.Symbol(count, ()), f.Neg(f.Number())))), f.Sum() as mean]:
                assert is_plain(high)
                is_twin = {count, high.name} <= _COUNTS or count.letter == total.index.letter.upper()
                is_twin &= count != high.name
                is_plain_mean = not has(mean.body, f.Div, f.Sum, f.Cases) and count not in names_in(mean)
                is_weighted = isinstance(mean.body, f.Mul) and all(isinstance(x, f.Symbol) for x in mean.body.factors)
                is_explained = count in total.known or {count.latex, high.name.latex} <= {*total.link.spoken}
                if mean is total.form and is_twin and is_plain_mean and not is_weighted and not is_explained:
                    yield Complaint(f"the sum has {high.name.latex} terms, but it is divided by {count.latex}")


def _totals(form: Form, known: frozenset[Name]) -> Iterator[tuple[f.Binder, Name, frozenset[Name]]]:
    if isinstance(form, f.Sum | f.Product | f.Stack):
        if not isinstance(form, f.Stack) and is_plain(form.variable) and form.variable.span:  # the author wrote it
            yield form, form.variable.name, known
        known |= names_in(form.variable)
    for child in form.children if not isinstance(form, f.Symbol) else ():
        yield from _totals(child, known)


def _hides_index(total: _Total) -> bool:
    """The body may use the index through a definition, or in notation that was not read."""
    definitions = (found for found in total.link.scope.definitions if found.subject in total.symbols)
    if any(total.index in free_names(found.property.value) for found in definitions):
        return True
    for part in total.form.body.walk():
        match part:
            case (
                f.Script(text, None)
                | f.Opaque(text)
                | f.Optimum(under=text)
                | f.Expect(measure=text)
                | f.Covariance(measure=text)
            ):
                if total.index.latex in text:
                    return True
    return False


def _other_index(total: _Total) -> Iterator[Complaint]:
    """The body has an index that nothing binds, or the variable of a neighbouring sum."""
    form = total.form
    unbound = free_names(form.body) - total.known - all_names(filter(None, (form.low, form.high)))
    is_used = total.index in names_in(form.body)  # then an index may well stand in an exponent too
    plain = set() if is_used else {symbol.name for symbol in total.symbols if not symbol.scripts}
    scripts = {script.letter for symbol in total.symbols for script in symbol.scripts}
    summed = all_names(other.variable for other in find(f.Sum, total.whole, total.opposite))
    exponents = (power.exponent for power in find(f.Pow, form.body))
    arguments = (argument for call in find(f.Call, form.body) for argument in call.arguments)
    summed |= all_names(filter(is_plain, (*exponents, *arguments))) & conventions.INDICES - {name("t")}
    assert form.variable.span
    for letter in sorted(unbound & ((conventions.INDICES & scripts) - plain | (plain & summed))):
        slip = total.slip(f"let the {total.noun} run over {letter.latex}", *form.variable.span, letter.latex)
        yield Complaint(total.complaint(f"its body uses {letter.latex}"), slip)


def _lost_index(total: _Total) -> Iterator[Complaint]:
    """The body has a name that carries this index elsewhere."""
    index = total.index.latex
    for symbol in total.symbols:
        uses = [fact.property.scripts for fact in total.link.scope.about(f.Symbol(symbol.name.unbolded), facts.Carries)]
        uses = [scripts for scripts in uses if scripts != symbol.scripts]
        carried = [script for scripts in uses for script in scripts if script.letter == total.index]
        if not carried or any(symbol in mean.children for mean in find(f.Expect, total.form.body)):  # alike in law
            continue
        message = total.complaint(f"{spell(symbol)} has lost that index")
        if symbol.scripts:
            if all(len(scripts) > len(symbol.scripts) for scripts in uses):
                yield Complaint(message)
        elif symbol.span and not any(other.scripts and other.name == symbol.name for other in total.symbols):
            script = ("^", "{", "(", index, ")", "}") if any(script.raised for script in carried) else ("_", index)
            end = symbol.span.start + 1
            yield Complaint(message, total.slip(f"give {symbol.name.latex} the index {index}", end, end, *script))


def _own_limit(total: _Total) -> Iterator[Complaint]:
    low = total.form.low
    if low == total.form.variable and low and low.span and total.index not in total.known:
        yield Complaint(
            total.complaint(f"it starts at {total.index.latex} itself"), total.slip("start at 1", *low.span, "1")
        )


def _early_start(total: _Total) -> Iterator[Complaint]:
    """A sum from 0 over a family that was introduced from 1, up to the same end."""
    low, high = total.form.low, total.form.high
    has_start = total.index == name("t") or "0" in total.link.spoken  # a first state, or "where x_0 = 1"
    for symbol in total.symbols if low == f.ZERO and not has_start else ():
        uses = total.link.scope.about(f.Symbol(symbol.name.unbolded), facts.Carries)
        if any(script.value == f.ZERO for use in uses for script in use.property.scripts):
            continue  # the text has given the family a member 0 since
        for said in total.link.scope.about(symbol, facts.Numbered):
            used = [symbol.scripts[place].letter for place in index_places(said, symbol) or ()]
            if used == [total.index] and said.property.ranges[0][1:] == (f.ONE, high) and said.force > Force.LAPSED:
                assert low and low.span and isinstance(said.subject, f.Symbol)
                message = f"the sum starts at {total.index.latex} = 0, but {spell(said.subject)} is numbered from 1"
                yield Complaint(message, total.slip("start at 1", *low.span, "1"))
