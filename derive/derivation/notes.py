"""A document, opened so that a formula can be quoted from it or read in its notation."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial

from derive import terms as t
from derive.context.chains import JoinedChain, Reader
from derive.context.facts import Bounded, Fact, FactSource, Shaped
from derive.context.links import Link
from derive.context.statements import Outline
from derive.derivation.definitions import definitions_for
from derive.derivation.quotation import AS_MEANT, Quotation, Reading, value_side
from derive.derivation.ranges import with_ranges
from derive.derivation.values import named
from derive.documents import Continuation, DocumentError, Item, Prose
from derive.elaborate.readings import read
from derive.elaborate.recipes import Recipe
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.errors import ReadingError
from derive.forms.names import name
from derive.forms.queries import all_names, find, spell, spelled
from derive.settings import Settings, SettingsError, SettingsFinder
from derive.syntax.vocabulary import is_name

_REFERENCE = re.compile(r"\\(?:label|eqref|[cC]?ref)\{(.+)\}|(\w+[:][\w:./-]+|eq-[\w-]+)")


@dataclass(frozen=True)
class Equation:
    label: str
    place: str  # the file and the line
    gives_value: bool  # to a name, so that it is neither an identity nor a condition


class Notes:
    """Raises OSError if the file can't be opened, and ValueError if it can't be read."""

    def __init__(self, file: str | os.PathLike[str] | None, given: Sequence[str] = ()) -> None:
        if file is not None:
            with open(file, "rb"):  # for the usual FileNotFoundError and its kin
                pass
        try:
            settings = Settings() if file is None else SettingsFinder().for_file(os.fspath(file))
            self._file = Continuation(file, settings.preamble)
        except (DocumentError, SettingsError) as error:
            raise ValueError(str(error)) from None
        self._items = [*map(self._file.directive, settings.directives), *self._file.document.items]
        self._given = [self._file.directive(text) for text in given]
        self._read([*self._given])  # a mistyped one is the caller's fault, whatever is quoted
        self._reader = self._read(self._items)

    @property
    def equations(self) -> list[Equation]:
        """Those that have a label, in order."""
        return [self.equation(label) for label in self._reader.labelled]

    def equation(self, label: str) -> Equation:
        if not (chain := self._reader.labelled.get(label)):
            near = get_close_matches(label, self._reader.labelled)
            hint = f"; did you mean {' or '.join(near)}?" if near else ""
            raise ValueError(f"{self._file.document.path} has no equation with the label {label}{hint}")
        is_identity = isinstance(chain.forms[0], f.Add | f.Mul)
        return Equation(label, _place(chain), not is_identity and _value_of(chain) is not None)

    def quote(self, latex: str, args: Sequence[str] | None = None) -> Quotation:
        """A label's equation as it is read where it stands, or any formula as it would be read at the end."""
        args = None if args is None else [spelled([x.text for x in self._file.formula(y).tokens]) for y in args]
        reference = _REFERENCE.fullmatch(latex := latex.strip())
        if latex in self._reader.labelled or reference:
            label = reference[1] or reference[2] if reference and latex not in self._reader.labelled else latex
            reader, chain = self._labelled(label)
            what = label
        else:
            label, what = "", f"“{latex}”"
            if found := self._appended(f"{latex} = 0", self._end, signs=1):
                return self._quotation(*found, 0, args, what)
            if not (found := self._appended(latex, self._end)):
                raise ValueError(f"cannot read {what}: it is not one expression or equation")
            reader, chain = found
        if (side := _value_of(chain)) is None:
            raise ValueError(f"{what} does not give a value: it is a condition, an inequality or an approximation")
        return replace(
            self._quotation(reader, chain, side, args, what),
            left=spelled(chain.sides[0].texts) if side else "",
            label=label,
        )

    @property
    def _end(self) -> int:
        return len(self._items)

    def _read(self, items: list[Item]) -> Reader:
        reader = Reader(Outline(replace(self._file.document, items=items)), strict=False)
        for problem in reader.mistyped:
            raise ValueError(problem.message)
        return reader

    def _labelled(self, label: str) -> tuple[Reader, JoinedChain]:
        place = self._index(self._reader.labelled[self.equation(label).label])
        # The caller's directives stand last, so that they beat the document's own.
        reader = self._read([*self._items[:place], *self._given, *self._items[place:]]) if self._given else self._reader
        return reader, reader.labelled[label]

    def _index(self, chain: JoinedChain) -> int:
        formula = chain.statement.formula
        return next((place for place, item in enumerate(self._items) if item is formula), self._end)

    def _appended(self, latex: str, place: int, signs: int | None = None) -> tuple[Reader, JoinedChain] | None:
        formula = self._file.formula(latex)
        if formula.problem:
            raise ValueError(f"cannot read “{latex}”: {formula.problem}")
        reader = self._read([*self._items[:place], Prose(formula.source, ".\n\n", 0), *self._given, formula])
        own = [chain for chain in reader.chains if chain.statement.formula is formula]
        is_single = len(own) == 1 and not own[0].inherited and signs in (None, len(own[0].signs))
        return (reader, own[0]) if is_single else None

    def _quotation(
        self, reader: Reader, chain: JoinedChain, side: int, args: Sequence[str] | None, what: str
    ) -> Quotation:
        reading, guessed = _elaborated(reader, chain, side, args, what)
        return Quotation(*with_ranges(*reading), partial(self._argument, self._index(chain), args), guessed=guessed)

    def _argument(self, place: int, args: Sequence[str] | None, latex: str) -> Reading:
        if not (found := self._appended(f"{latex} = 0", place, signs=1)):
            raise ValueError(f"cannot read “{latex}”: it is not one expression")
        return _elaborated(*found, 0, args, f"“{latex}”")[0]


def _place(chain: JoinedChain) -> str:
    formula = chain.statement.formula
    line = formula.source.position(formula.start)[0]
    return f"{formula.source.path}:{f'cell {formula.source.cell}:' if formula.source.cell else ''}{line}"


def _elaborated(
    reader: Reader, chain: JoinedChain, side: int, args: Sequence[str] | None, what: str
) -> tuple[Reading, tuple[str, ...]]:
    """The reading, and the capitals that it takes for numbers on no evidence."""
    words = chain.sides[side].texts
    scope = reader.table.scope(chain.view, list(filter(None, chain.forms)), {name(x) for x in words if is_name(x)})
    link = Link(words, "=", ("0",), scope, claimed=True)
    try:
        form = link.sides()[0]
        if not all_names([form]).isdisjoint(conventions.ARBITRARY_CONSTANTS):
            raise ReadingError("it holds only up to a constant")
        reading = read(link, Recipe(definitions_for(form, scope, args), AS_MEANT))
    except ReadingError as error:
        raise ValueError(f"cannot read {what}: {error}") from None
    called = {spell(call.function) for call in find(f.Call, form)}
    term = _with_values(reading.claim.relation.left, [x for x in args or () if x not in called])
    stated = {spell(fact.subject) for fact in reading.facts if isinstance(fact.subject, f.Symbol) and _is_stated(fact)}
    numbers = [
        v.name for v in t.variables(term) if v.name in reading.guessed and not (v.shape or v.over or v.domain.integer)
    ]
    return (term, reading.claim.assumptions), tuple(x for x in numbers if x not in stated and x != x.lower())


def _with_values(term: t.Term, args: Sequence[str]) -> t.Term:
    """Under d/dx a bare z may be read as z(x). But an argument is a value, and is held fixed."""
    if isinstance(term, t.Call):
        variable = t.Var(term.name.partition("(")[0], term.shape)
        if any(named(argument, [variable]) for argument in args):
            return variable
    return term.map(lambda child: _with_values(child, args))


def _is_stated(fact: Fact) -> bool:
    return isinstance(fact.property, Shaped | Bounded) and fact.source >= FactSource.TEXT


def _value_of(chain: JoinedChain) -> int | None:
    return value_side([side.texts for side in chain.sides], [sign.text for sign in chain.signs])
