"""The symbol table: all the facts of a document, and the part of it that one relation can reach."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from derive.context import facts
from derive.context.circumstances import are_at_odds, sets_new_scene
from derive.context.facts import Fact, FactSource, Force, Lapse, Use
from derive.context.instances import family_of, member_of, without_arguments, written_out
from derive.context.matching import Definition, bind, filed_under
from derive.context.mentions import Recollection
from derive.context.recurrences import families_in, freezes_name, unrolled
from derive.context.scope import Scope, sizes_in
from derive.context.statements import Sentence, Statement
from derive.documents import Genre
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Accent, Name
from derive.forms.queries import Key, all_names, find, head_symbol, key_of, names_in, operands, variables_of
from derive.results import Result

_LOOK_BACK = 40  # entries under one key
_DEFINITIONS_A_NAME, _DEFINITIONS, _RELATIONS = 4, 20, 6
_EQUATIONS = (facts.Equals, facts.Holds, facts.Premise)
_SUPPOSITIONS = (facts.Bounded, facts.HasTraits, facts.Random, facts.Independent, facts.HasMoment)
_MAY_END = (*_EQUATIONS, *_SUPPOSITIONS)
_SELF_CONTAINED = frozenset({Genre.EXAMPLE, Genre.EXERCISE, Genre.SOLUTION, Genre.PROOF})
_ONE_A_NAME = (facts.Shaped, facts.Bounded, facts.Numbered, facts.Described, facts.Independent, facts.DependsOn)


@dataclass(frozen=True)
class Viewpoint:
    """Where a relation stands."""

    statement: Statement
    chain_start: int  # what its own chain says from here on is no evidence for it
    floor: int  # nothing before this is remembered: a `reset`
    weakest: FactSource
    referred: frozenset[int] = frozenset()  # the statements that it points to
    replaced: frozenset[Form] = frozenset()  # the names that a step has on its left, and no longer on its right


class _Entry(NamedTuple):
    """Files what is assumed of x_5: it bears on x and on x_i, but not on x_7, so a long list of them stays cheap."""

    name: Name
    digits: str = ""  # sorted, since A_{12} may equal A_{21}; none for any entry


@lru_cache(maxsize=512)
def _entries_in(form: Form) -> tuple[_Entry, ...]:
    found = {}
    for symbol in (part for part in form.walk() if isinstance(part, f.Symbol)):
        is_numbered = all(script.text.isdigit() and not script.raised for script in symbol.scripts)
        digits = sorted("".join(script.text for script in symbol.scripts)) if is_numbered else ()
        found[_Entry(symbol.name, "".join(digits))] = True
    return tuple(found)


@lru_cache(maxsize=256)
def _uses_in(form: Form) -> tuple[tuple[Form, frozenset[object]], ...]:
    """Its parts, each with the keys under which a definition of it would be filed."""
    return tuple(
        (part, frozenset((filed_under(part), _as_function(part), (family := family_of(part)) and filed_under(family))))
        for part in dict.fromkeys(operands(form))
    )


def _as_function(use: Form) -> object:
    """The key of a function that a derivative, such as ∂F/∂x or F_x, names without its arguments."""
    if isinstance(use, f.Symbol) and use.scripts and all(s.letter in conventions.VARIABLES for s in use.scripts):
        return f.Call, key_of(f.Symbol(use.name))
    return (f.Call, key_of(use.body)) if isinstance(use, f.Derivative) and isinstance(use.body, f.Symbol) else None


class SymbolTable:
    def __init__(self, own_results: tuple[Result, ...] = ()) -> None:
        self._recollection = Recollection(own_results)
        self._starts: dict[object, list[int]] = defaultdict(list)
        self._facts: dict[object, list[Fact]] = defaultdict(list)
        self._defined: set[object] = set()  # the keys of definitions
        self._with_force: dict[tuple[int, Force], Fact] = {}  # by the identity of a fact, so that scopes share them
        self._lapses: dict[tuple[Form | None, Lapse], list[int]] = defaultdict(list)
        self._sentences: dict[int, Sentence] = {}  # of each statement
        self._genres: dict[int, set[Genre]] = {}  # of the blocks around each statement
        self._openings: dict[Genre, list[int]] = defaultdict(list)
        self._mentions: dict[Key, set[int]] = defaultdict(set)

    def add(self, fact: Fact) -> None:
        if isinstance(fact.property, facts.Afresh):
            insort(self._lapses[fact.subject, fact.property.lapse], fact.reach.first)
            return
        for key in _keys_of(fact):
            place = bisect_right(self._starts[key], fact.reach.first)
            self._starts[key].insert(place, fact.reach.first)
            self._facts[key].insert(place, fact)
            if isinstance(fact.property, facts.Equals):
                self._defined.add(key)

    def observe(self, statement: Statement, sides: Sequence[Form]) -> None:
        """Note how a statement uses its letters."""
        self._recollection.observe(statement, sides)
        section, uses = statement.sentence.section, dict[tuple[Form, facts.Property], None]()
        self._sentences[statement.number] = statement.sentence
        self._genres[statement.number] = genres = statement.sentence.block.genres & _SELF_CONTAINED
        for genre in genres:
            self._openings[genre].append(statement.sentence.block.opening_of(genre).first)
        for part in (part for side in sides for part in side.walk()):
            match part:
                case f.Call(function, arguments) if all(isinstance(argument, f.Symbol) for argument in arguments):
                    uses[f.Symbol(function.name), facts.UsedAs(Use.FUNCTION)] = None
                case f.Slope(call, order) if order <= conventions.MOST_PRIMES or "'" in statement.sides[0].texts:
                    uses[f.Symbol(call.function.name), facts.UsedAs(Use.DIFFERENTIATED)] = None
                case f.Transpose(f.Symbol() as matrix):
                    uses[matrix, facts.UsedAs(Use.MATRIX)] = None
                case f.Pow(f.Symbol() as matrix, f.MINUS_ONE) if matrix.name.is_capital:
                    uses[matrix, facts.UsedAs(Use.MATRIX)] = None
                case f.Symbol(name, scripts):
                    self._mentions[key_of(part)].add(statement.number)
                    if scripts:
                        uses[f.Symbol(name.unbolded), facts.Carries(scripts)] = None
                        for index in all_names(scripts) & conventions.IMAGINARY_UNITS:
                            uses[f.Symbol(index), facts.UsedAs(Use.INDEX)] = None
                    elif name.latex == "T":
                        uses[part, facts.UsedAs(Use.VALUE)] = None
        for subject, use in uses:
            last = section.last if isinstance(use, facts.Carries) else (section.following or section).last
            indices = tuple(sorted(names_in(subject) & conventions.INDICES))
            self.add(Fact(subject, use, FactSource.USE, indices, reach=facts.Reach(statement.number, last, last)))

    def is_mentioned_before(self, symbol: f.Symbol, statement: Statement) -> bool:
        return min(self._mentions.get(key_of(symbol), ()), default=statement.number) < statement.number

    def scope(
        self, view: Viewpoint, sides: Sequence[Form], written: Iterable[Name], given: Sequence[Fact] = ()
    ) -> Scope:
        """The facts about the names of these sides, about the names in those facts, and so on."""
        found = dict.fromkeys(fact for fact in given if not self._has_ended(fact, view.statement))
        may_imply = bool(self._defined) and view.weakest < FactSource.DIRECTIVE
        implied = [*self._bare_functions(sides, view), *self._short_sums(sides, view)] if may_imply else []
        found |= dict.fromkeys(implied)
        letters = [*map(f.Symbol, sorted(written))]
        forms = [*sides, *letters, *(fact.subject for fact in given if fact.subject)]
        forms += [fact.property.value for fact in implied]
        seen_names, seen_parts, seen_entries, room = set[Name](), set[Form](), set[_Entry](), _DEFINITIONS
        seen_forms = set[Form]()
        for place, form in enumerate(forms):  # it grows as we go
            if form in seen_forms:
                continue
            if not (is_letter := 0 <= place - len(sides) < len(letters)):
                seen_forms.add(form)
            new: list[Fact] = []
            for name in sorted(names_in(form) - seen_names):
                seen_names.add(name)
                if Accent.BAR in name.accents:  # what is said of the x_i bears on their mean
                    forms.append(f.Symbol(name.without(Accent.BAR)))
                said = list(self._said(name, view))
                if name.undifferentiated != name:
                    forms.append(f.Symbol(name.undifferentiated))
                new += (*self._directives(name, view), *said)
                if any(isinstance(fact.property, facts.Shaped | facts.HasTraits) for fact in said):
                    new += self._latest(_Entry(name), view, most=None)  # the entries of a unit vector are tied
            for entry in () if is_letter else _entries_in(form):
                if entry not in seen_entries:
                    seen_entries.add(entry)
                    new += self._latest(entry, view, most=None)
            for part, keys in _uses_in(form) if view.weakest < FactSource.DIRECTIVE else ():
                if room > 0 and not keys.isdisjoint(self._defined) and part not in seen_parts:
                    seen_parts.add(part)
                    definitions = [fact for fact in self._definitions(part, view) if fact not in found]
                    new, room = new + definitions, room - len(definitions)
            for fact in new:
                if fact not in found:
                    found[fact] = None
                    spreads = fact.source is FactSource.DIRECTIVE or isinstance(fact.property, facts.Equals)
                    forms += [*fact.property.forms, *([fact.subject] if fact.subject and spreads else [])]
        if view.weakest < FactSource.DIRECTIVE:
            found |= dict.fromkeys((*self._recurrences(sides, view), *self._visible(None, view)))
            found |= dict.fromkeys((*self._relations(seen_names, view), *self._habits(sides, view)))
            if mentions := self._recollection.at(view.statement.sentence):
                found[Fact(None, mentions)] = None
        kept = (fact for fact in found if not freezes_name(fact, found))
        ordered = sorted(kept, key=lambda fact: (-fact.source, fact.origin not in view.referred, -(fact.origin or 0)))
        return Scope(tuple(ordered), view.weakest)

    def _latest(self, key: object, view: Viewpoint, most: int | None = _LOOK_BACK) -> list[Fact]:
        if not (starts := self._starts.get(key)):
            return []
        first, end = bisect_left(starts, view.floor), bisect_right(starts, view.statement.number)
        return self._facts[key][first if most is None else max(first, end - most) : end][::-1]

    def _visible(self, key: object, view: Viewpoint) -> Iterator[Fact]:
        """The facts under a key that reach the statement, the latest first, each with its force there."""
        here, sentence = view.statement.number, view.statement.sentence
        for fact in self._latest(key, view):
            origin = fact.reach.first if fact.origin is None else fact.origin
            says_itself = view.chain_start <= origin <= here and isinstance(
                fact.property, facts.Equals | facts.Holds | facts.Bounded
            )
            if here > fact.reach.remembered or says_itself:
                continue
            if origin in view.referred or (
                fact.force is Force.GOVERNS and sentence.first <= origin and here <= fact.reach.last
            ):
                force = Force.GOVERNS
            elif here > fact.reach.last or self._has_ended(fact, view.statement):
                force = Force.LAPSED
            else:
                is_stale = origin < sentence.section.first or self._is_superseded(origin, here)
                if isinstance(fact.property, facts.Equals) and fact.property.special and origin in self._sentences:
                    is_stale |= sets_new_scene(self._sentences[origin], sentence)
                force = Force.STALE if is_stale else min(fact.force, Force.CURRENT)
            if fact.subject or force is not Force.LAPSED:
                yield self._forced(fact, force)

    def _forced(self, fact: Fact, force: Force) -> Fact:
        if fact.force is force:
            return fact
        if (key := (id(fact), force)) not in self._with_force:
            self._with_force[key] = replace(fact, force=force)
        return self._with_force[key]

    def _is_superseded(self, origin: int, here: int) -> bool:
        """It was said in an example or a solution, and another has begun since."""
        genres = self._genres.get(origin)
        return bool(genres and any(_any_between(self._openings[genre], origin, here) for genre in genres))

    def _has_ended(self, fact: Fact, statement: Statement) -> bool:
        """The words have since withdrawn it, or changed its name, its numbers or its circumstances."""
        said, subject = fact.property, fact.subject
        if not isinstance(said, _MAY_END):
            return False
        span = (fact.reach.first if fact.origin is None else fact.origin, statement.number)
        if isinstance(said, _SUPPOSITIONS) or (isinstance(said, facts.Equals) and said.special):
            ends = ((None, Lapse.SUPPOSITIONS), (subject, Lapse.SUPPOSITIONS), (subject, Lapse.DEFINITION))
            if any(self._lapses_in(span, *end) for end in ends):
                return True
        if isinstance(said, facts.Random) and said.law and not variables_of(said.law):
            return self._lapses_in(span, None, Lapse.VALUES)
        if not subject or not isinstance(said, _EQUATIONS) or fact.origin not in self._sentences:
            return False
        named, *_, value = subject.children if isinstance(subject, f.Relation) else (subject, *said.forms)
        head = head_symbol(named)
        return (
            self._lapses_in(span, head, Lapse.DEFINITION)
            or (not variables_of(value) and any(self._lapses_in(span, name, Lapse.VALUES) for name in (None, head)))
            or are_at_odds(self._sentences[fact.origin], statement.sentence)
        )

    def _lapses_in(self, span: tuple[int, int], subject: Form | None, lapse: Lapse) -> bool:
        starts = self._lapses.get((subject, lapse))
        return bool(starts and _any_between(starts, *span))

    def _directives(self, name: Name, view: Viewpoint) -> Iterator[Fact]:
        """The latest directive on each symbol with this name, and every assumption about it."""
        latest: dict[Form | None, int | None] = {}
        for fact in self._latest((FactSource.DIRECTIVE, name), view, most=None):
            subject = (fact.subject and head_symbol(fact.subject)) or fact.subject
            if latest.setdefault(subject, fact.origin) == fact.origin:
                yield fact

    def _said(self, name: Name, view: Viewpoint) -> Iterator[Fact]:
        seen: set[object] = set()
        for fact in self._visible(name, view) if view.weakest < FactSource.DIRECTIVE else ():
            kind = type(fact.property) if isinstance(fact.property, _ONE_A_NAME) else fact.property
            integer = isinstance(fact.property, facts.Bounded) and fact.property.integer
            if (slot := (fact.subject, kind, integer, fact.force is Force.LAPSED)) not in seen:
                seen.add(slot)
                yield fact

    def _definitions(self, use: Form, view: Viewpoint) -> list[Fact]:
        found: list[Fact] = []
        if function := _as_function(use):
            found += islice(self._visible(function, view), 2)
        if (key := filed_under(use)) in self._facts:
            matching = (fact for fact in self._visible(key, view) if bind(fact, use) is not None)
            own = list(islice(dict.fromkeys(matching), _DEFINITIONS_A_NAME))
            if use in view.replaced and own and self._may_revive(own, view):
                own[0] = self._forced(own[0], Force.STALE)
            latest = next((fact.origin for fact in own if fact.force >= Force.CURRENT), None)
            # A later equation for the name may be a new definition, so no alarm rests on an earlier one.
            superseded = (fact.origin != latest and fact.force is Force.CURRENT for fact in own)
            found += [
                self._forced(fact, Force.STALE) if old else fact for fact, old in zip(own, superseded, strict=True)
            ]
        if not found and (family := family_of(use)):
            latest_of_family = islice(self._visible(filed_under(family), view), 1)
            found += filter(None, (member_of(general, use) for general in latest_of_family))
        return found

    def _may_revive(self, values: Sequence[Fact], view: Viewpoint) -> bool:
        """A step that replaces a name shows that the only value which the section gave it still holds."""
        value, *others = values
        return value.force is Force.LAPSED and not others and not self._has_ended(value, view.statement)

    def _bare_functions(self, sides: Sequence[Form], view: Viewpoint) -> Iterator[Definition]:
        for symbol in dict.fromkeys(find(f.Symbol, *sides)):
            latest = next(self._visible((f.Call, key_of(symbol)), view), None)
            is_own = latest and latest.subject and head_symbol(latest.subject) == symbol
            if latest and is_own and not self._definitions(symbol, view) and (bare := without_arguments(latest, sides)):
                yield bare

    def _short_sums(self, sides: Sequence[Form], view: Viewpoint) -> Iterator[Definition]:
        """Those of whose terms the text gives some value."""
        for found in filter(None, map(written_out, find(f.Sum, *sides))):
            members = (part for part in operands(found.property.value) if family_of(part) or isinstance(part, f.Call))
            if any(fact.property.special for part in members for fact in self._visible(filed_under(part), view)):
                yield found

    def _recurrences(self, sides: Sequence[Form], view: Viewpoint) -> Iterator[Fact]:
        for members in families_in(sides):
            stated = (fact for fact in self._visible(filed_under(members[0]), view) if fact.force is not Force.LAPSED)
            if latest := next((fact for fact in stated if fact.property.recurs), None):
                yield from unrolled(latest, members)

    def _relations(self, names: set[Name], view: Viewpoint) -> list[Fact]:
        """The inequalities and the latest equations that speak only of these names."""
        found = {fact: None for name in sorted(names) for fact in self._visible((f.Relation, name), view)}
        within = [fact for fact in found if fact.subject and variables_of(fact.subject) - conventions.INDICES <= names]
        return sorted(within, key=lambda fact: (-fact.force, -(fact.origin or 0)))[:_RELATIONS]

    def _habits(self, sides: Sequence[Form], view: Viewpoint) -> Iterator[Fact]:
        """The indices of this relation that its letters carry elsewhere, and the names that occur nowhere else."""
        symbols, letters = list(dict.fromkeys(find(f.Symbol, *sides))), all_names(sides)
        if any(find(kind, *sides) for kind in (f.Sum, f.Product)):
            for name in sorted({symbol.name.unbolded for symbol in symbols}):
                carried = self._visible((facts.Carries, name), view)
                for fact in carried:
                    scripts = fact.property.scripts
                    if not all_names(scripts).isdisjoint(letters) or [script.value for script in scripts] == [f.ZERO]:
                        yield fact
        alone = [symbol for symbol in symbols if self._mentions.get(key_of(symbol)) == {view.statement.number}]
        if 3 * len(alone) <= len(symbols):
            yield from (Fact(symbol, facts.UsedAs(Use.ONLY_HERE), FactSource.USE) for symbol in alone)
        if conventions.PI in letters:
            spoken = _spoken_near(view.statement)
            counts = (name for name in sorted(letters & conventions.HARMONICS) if name.latex in spoken)
            yield from (Fact(f.Symbol(name), facts.UsedAs(Use.SPOKEN), FactSource.USE) for name in counts)
        if any(transpose.may_be_power for transpose in find(f.Transpose, *sides)):
            yield from self._said(f.symbol("T").name, view)


def _spoken_near(statement: Statement) -> set[str]:
    """The first words of the other formulas in the running text of its sentence and of the one before."""
    sentences = filter(None, (statement.sentence.previous, statement.sentence))
    others = (other for sentence in sentences for other in sentence.statements if other is not statement)
    return {word for other in others if not other.is_displayed for word in other.sides[0].texts[:1]}


def _any_between(starts: Sequence[int], origin: int, here: int) -> bool:
    return bisect_right(starts, origin) < bisect_right(starts, here)


def _keys_of(fact: Fact) -> Iterable[object]:
    subject = fact.subject
    if subject is None:
        return [None]
    head = head_symbol(subject)
    if fact.source is FactSource.DIRECTIVE and isinstance(fact.property, facts.Holds):
        entries = _entries_in(subject)
        general = {(fact.source, entry.name) for entry in entries if not entry.digits}
        return general | {key for entry in entries if entry.digits for key in (entry, _Entry(entry.name))}
    if fact.source is FactSource.DIRECTIVE:
        return [(fact.source, name) for name in ({head.name} if head else names_in(subject)) | sizes_in(fact)]
    if isinstance(fact.property, facts.Holds):
        return [(f.Relation, name) for name in variables_of(subject)]
    if isinstance(fact.property, facts.Equals):
        return [filed_under(subject)]
    assert head
    return [(facts.Carries, head.name) if isinstance(fact.property, facts.Carries) else head.name]
