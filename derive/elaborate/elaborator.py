"""One pass from forms to terms. It keeps the bound names, and records every fact and choice that it consults."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from derive.context import facts
from derive.context.facts import Fact, FactSource, Force, Property
from derive.context.matching import Definition, bind, filed_under
from derive.context.scope import Scope
from derive.elaborate import clues
from derive.elaborate.inference import Inference
from derive.elaborate.pieces import formula_at
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import GUESSES, Choice
from derive.forms.errors import Flaw, ReadingError, Reason
from derive.forms.names import Name
from derive.forms.queries import Key, find, free_names, is_plain, key_of, label_of, names_in
from derive.terms import INTEGERS, Named, Relation, ShapeError, Term, Var, fresh

T = TypeVar("T")
P = TypeVar("P", bound=Property)
Rule = TypeVar("Rule", bound=Callable[["Elaborator", Any], Term])
Terms = dict[Form, tuple[Term, int]]  # each with a count of what making it used up
Memo = dict[tuple[object, ...], Terms]  # by surroundings
_RULES: dict[type[Form], Callable[[Elaborator, Any], Term]] = {}
_MAX_PASSES = 120
_MAX_STEPS = 20_000  # in one pass: definitions can nest so that a term doubles with each


class Again(Exception):
    """Something was learnt that spoils the pass."""


def elaborates(*constructs: type[Form]) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(constructs, rule))
        return rule

    return register


class Averaging(NamedTuple):
    """The expectation that we are inside."""

    subscript: str
    condition: str = ""
    fixed: frozenset[Key] = frozenset()  # the names that the condition gives
    points: tuple[Term, ...] = ()  # the bound names in the condition, with which the law changes


@dataclass(frozen=True)
class Surroundings:
    bound: Mapping[Form, Term] = field(default_factory=dict)
    parameters: Mapping[Form, Term] = field(default_factory=dict)  # of the definition that is being unfolded
    arguments: Mapping[Form, Form] = field(default_factory=dict)  # their values as they were written
    unfolding: tuple[Definition, ...] = ()
    averaging: Averaging | None = None
    in_call: bool = False

    @cached_property
    def indices(self) -> frozenset[Name]:
        return frozenset(
            form.name
            for form, term in (*self.bound.items(), *self.parameters.items())
            if isinstance(form, f.Symbol) and term.free and all(v.domain.integer and not v.over for v in term.free)
        )


@dataclass
class Record:
    """What a pass has relied on."""

    facts: dict[Fact, None] = field(default_factory=dict)
    asked: set[Choice] = field(default_factory=set)
    presumed: set[Choice] = field(default_factory=set)  # taken of necessity, without being asked for
    guessed: set[str] = field(default_factory=set)  # the variables and functions that no directive declares
    spellings: dict[str, str] = field(default_factory=dict)  # of the variables that the author wrote, by our label
    notes: dict[str, None] = field(default_factory=dict)  # what else the reading assumes
    conditions: list[Relation] = field(default_factory=list)  # under which its transforms converge
    doubts: list[ReadingError] = field(default_factory=list)  # errors that count only once inference has settled
    tentative: bool = False  # the reading may confirm a relation, but no alarm may rest on it
    is_up_to_constant: bool = False
    steps: int = 0

    @property
    def firm(self) -> bool:
        """Nothing was guessed."""
        return not self.guessed and all(fact.source is FactSource.DIRECTIVE for fact in self.facts)


class Elaborator:
    def __init__(self, scope: Scope, unfolded: Sequence[Definition], choices: frozenset[Choice], inference: Inference):
        self.scope, self.unfolded, self.choices, self.inference = scope, unfolded, choices, inference
        self.infers = scope.admits(FactSource.USE)
        self.here, self.record = Surroundings(), Record()
        self.sides: tuple[Form, ...] = ()
        self.rows_above: tuple[Form, ...] = ()  # the first side of the chain, and the one before these
        self.has_complex_numbers: bool | None = None
        self.variables: dict[str, Var | None] = {}  # None while it is being made
        self.limits: dict[Term | None, tuple[Term, Term]] = {}  # of each bound index
        self.memo: Memo | None = None  # from passes over other edits of the link, with the sizes that each fitted
        self.new_entries: list[tuple[Terms, Form, tuple[Term, int]]] = []
        self._names: Memo = {}  # of this pass, with the steps that each took
        self._at_hand: tuple[Terms, Terms | None] | None = None  # the parts of those two for `here`
        self._fitted = 0
        self._filed: dict[object, list[Definition]] = {}
        self._defined_kinds = {type(found.subject) for found in unfolded} - {f.Symbol}  # which has a rule of its own
        for definition in unfolded:
            self._filed.setdefault(definition.subject and filed_under(definition.subject), []).append(definition)

    def chooses(self, choice: Choice) -> bool:
        """Whether this reading takes a less likely way. Unless the text settles that, other readings will try it."""
        for fact in self.scope.of_kind(facts.Settles):
            if fact.property.choice is choice and fact.force is not Force.LAPSED:
                return self.use(fact).taken
        if not self.infers and choice in GUESSES:
            return False
        self.record.asked.add(choice)
        self.inference.asked.add(choice)
        return choice in self.choices

    def said(self, symbol: f.Symbol, kind: type[P], least: Force = Force.STALE) -> list[Fact[P]]:
        """The facts of a kind that this reading believes of a symbol. `use` those that it comes to rest on."""
        found = self.scope.about(symbol, kind)
        if not found or found[0].source is FactSource.DIRECTIVE:
            return found
        if self.chooses(Choice.OTHER_LETTERS):
            return [fact for fact in found if kind is facts.Shaped and fact.force >= Force.CURRENT]
        return [fact for fact in found if fact.force >= least or self.chooses(Choice.LAPSED)]

    def use(self, fact: Fact[P]) -> P:
        self.record.facts[fact] = None
        return fact.property

    def believes(self, symbol: f.Symbol, kind: type[P], least: Force = Force.STALE) -> P | None:
        return next(map(self.use, self.said(symbol, kind, least)), None)

    def __call__(self, form: Form) -> Term:
        is_name = type(form) is f.Symbol or type(form) is f.Call
        if self.memo is None and not is_name:
            return self._elaborated(form)
        names, shared = self._at_hand or self._memos()
        if shared is not None and (known := shared.get(form)):
            self._fitted += known[1]
            return known[0]
        # If inference has since changed its mind about the name, this pass will be made again anyway.
        if is_name and (known := names.get(form)):
            self._spend(known[1])
            return known[0]
        fitted, steps = self._fitted, self.record.steps
        term = self._elaborated(form)
        if is_name and fitted == self._fitted:  # each `I` has a size of its own
            names[form] = term, self.record.steps - steps
        if shared is not None:
            self.new_entries.append((shared, form, (term, self._fitted - fitted)))
        return term

    def _memos(self) -> tuple[Terms, Terms | None]:
        here = self.here
        key = (
            here.averaging,
            here.in_call,
            tuple(map(id, here.unfolding)),
            *here.bound.items(),
            *map(self.limits.get, here.bound.values()),
            *here.parameters.items(),
            *here.arguments.values(),
        )
        shared = None if self.memo is None else self.memo.setdefault(key, {})
        self._at_hand = self._names.setdefault(key, {}), shared
        return self._at_hand

    def share_terms(self) -> None:
        """With later passes that have this `memo`."""
        for terms, form, entry in self.new_entries:
            terms[form] = entry

    def _spend(self, steps: int) -> None:
        self.record.steps += steps
        if self.record.steps > _MAX_STEPS:
            raise ReadingError("its definitions make it too large")

    def _elaborated(self, form: Form) -> Term:
        self._spend(1)
        if type(form) in self._defined_kinds and (term := self.defined(form)) is not None:
            return term
        if type(form) not in _RULES:
            raise ReadingError("dots stand where a value should" if form == f.DOTS else "a value is missing")
        return _RULES[type(form)](self, form)

    def local(self, form: Form) -> Term | None:
        bound, parameters = self.here.bound, self.here.parameters
        return (bound and bound.get(form)) or (parameters and parameters.get(form)) or None

    @property
    def indices(self) -> frozenset[Name]:
        """The letters that now stand for an index."""
        return self.here.indices

    def mentions_index(self, form: Form) -> bool:
        return not names_in(form).isdisjoint(self.indices)

    def definition_of(self, form: Form) -> tuple[Definition, dict[Form, Form]] | None:
        if not self._filed:
            return None
        # Where f(a) is unfolded for f(b), what was said of g(a) alone is not about the g(a) in it.
        moved = {name for name, argument in self.here.arguments.items() if name != argument and name in form.walk()}
        for definition in self._filed.get(filed_under(form), ()):
            values = bind(definition, form, self.indices | conventions.SURE_INDICES)
            if definition not in self.here.unfolding and values is not None and _takes(definition, values, moved):
                return definition, values
        if isinstance(form, f.Symbol) and form.scripts:  # a directive's family may be used with any index
            for definition in (found for found in self.unfolded if found.indices):
                if definition not in self.here.unfolding and (values := bind(definition, form)) is not None:
                    return definition, values
        return None

    def defined(self, form: Form) -> Term | None:
        if not (found := self.definition_of(form)):
            return None
        definition, values = found
        self.record.tentative |= definition.source is FactSource.CONVENTION and definition.force < Force.CURRENT
        self.record.tentative |= definition.property.implied
        if definition.property.shifted:
            self.record.notes[f"the recurrence holds for every {definition.property.shifted.latex}"] = None
        scripts = (form.function if isinstance(form, f.Call) else form).children
        for script in (
            script for script in scripts if isinstance(script, f.Script) and script.value in values.values()
        ):
            for index in (symbol for symbol in find(f.Symbol, *script.children) if self.local(symbol) is None):
                self.inference.learn(clues.INTEGER, key_of(index), INTEGERS)
        lost = (free_names(form) & self.indices) - names_in(definition.property.value)
        if len(lost) > 1 and definition.source is FactSource.TEXT and not isinstance(form, f.Symbol | f.Call):
            raise ReadingError("what was said of two indices may hold only where they differ", Reason.NEEDS_CONTEXT)
        tells_ranks = values and self.infers and definition.force >= Force.CURRENT
        for turned in find(f.Transpose, definition.property.value) if tells_ranks else ():
            vector = values.get(turned.operand)  # f(x) = xᵀAx takes one
            if isinstance(vector, f.Symbol) and vector != turned.operand and not vector.name.is_capital:
                self.inference.learn(clues.RANK, key_of(vector), clues.Rank.VECTOR)
        parameters = {parameter: self(argument) for parameter, argument in values.items()}
        # A definition may mention the variable of an integral around its use; in notes, the index of a sum as well.
        sees_indices = definition.source is not FactSource.DIRECTIVE
        bound = {
            name: term
            for name, term in self.here.bound.items()
            if name not in parameters and (sees_indices or not (isinstance(term, Var) and term.domain.integer))
        }
        arguments = {parameter: self.here.arguments.get(argument, argument) for parameter, argument in values.items()}
        unfolding = (*self.here.unfolding, definition)
        formula = self.use(definition).value
        if definition.property.piece:
            around = (*self.sides, *(outer.property.value for outer in self.here.unfolding))
            given = (found for found in self.unfolded if is_plain(found.subject) and not self.local(found.subject))
            written = {found.subject: found.property.value for found in given if found.subject}
            formula = formula_at(definition, form, around, {**written, **self.here.arguments})
        with self.within(
            replace(self.here, bound=bound, parameters=parameters, arguments=arguments, unfolding=unfolding)
        ):
            value = self(formula)
        readable = isinstance(form, f.Symbol | f.Call) and not any(map(self.local, form.walk()))
        return Named(label_of(form), value) if readable and r"\operatorname" not in label_of(form)[1:] else value

    @contextmanager
    def within(self, surroundings: Surroundings) -> Iterator[None]:
        outer = self.here, self._at_hand
        self.here, self._at_hand = surroundings, None
        try:
            yield
        finally:
            self.here, self._at_hand = outer

    def with_value(self, name: Form, value: Term, body: Form) -> Term:
        with self.within(self.binding({name: value})):
            return self(body)

    def as_arguments(self, forms: Sequence[Form]) -> tuple[Term, ...]:
        with self.within(replace(self.here, in_call=True)):
            return tuple(map(self, forms))

    def binding(self, names: Mapping[Form, Term]) -> Surroundings:
        return replace(self.here, bound={**self.here.bound, **names})

    def new_variable(self, like: Var) -> Var:
        """A variable to bind, which captures nothing that the local names stand for."""
        terms = (*self.here.bound.values(), *self.here.parameters.values())
        taken = [variable for term in terms for variable in term.free]
        mentioned = (
            (free_names(form) for fact in self.scope.known for form in fact.property.forms)
            if like.domain.integer and self.scope.declared
            else ()
        )
        if any(name.latex == like.name for names in mentioned for name in names & self.scope.declared):
            taken += [Var(name.latex) for name in self.scope.declared]
        return fresh(like, taken)

    def fitting_size(self) -> Term:
        """The size of an `I` or a `1` that does not state it."""
        self._fitted += 1
        return self.inference.size(self._fitted, "n_0")


def _takes(definition: Definition, values: Mapping[Form, Form], names: set[Form]) -> bool:
    """It is general in each of these names, as far as its subject has them."""
    subject = definition.subject if names and definition.source is FactSource.TEXT else None
    return not subject or names.intersection(subject.walk()) <= values.keys()


def settle(make: Callable[[Elaborator], T], new_pass: Callable[[], Elaborator]) -> tuple[T, Elaborator]:
    """Run `make` until inference has settled."""
    for _ in range(_MAX_PASSES):
        elaborate = new_pass()
        inference = elaborate.inference
        inference.begin_pass()
        try:
            result = make(elaborate)
        except Again:
            continue
        except ShapeError as error:
            if not inference.settled or (error.sizes and inference.unify(*error.sizes)):
                continue
            raise ReadingError(str(error), Reason.UNKNOWN_SHAPES, _misfit(elaborate)) from None
        except ReadingError:
            if inference.settled:
                raise
            continue
        if inference.settled and elaborate.record.doubts:
            raise elaborate.record.doubts[0]
        if inference.settled:
            return result, elaborate
    raise ReadingError("its names are used in ways that conflict", Reason.UNKNOWN_SHAPES)


def _misfit(elaborate: Elaborator) -> Flaw | None:
    if elaborate.record.firm:
        return Flaw.DECLARED_SHAPES if elaborate.record.facts or not elaborate.infers else None
    shapes = [fact for fact in elaborate.record.facts if isinstance(fact.property, facts.Shaped)]
    stated = all(fact.force >= Force.CURRENT for fact in shapes) and not elaborate.inference.unnamed
    return Flaw.STATED_SHAPES if shapes and stated else None
