"""The walk over a form, with the bound names and the definitions that are unfolded."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

from derive.meaning.building.guesses import Guesses
from derive.meaning.errors import UNKNOWN_SHAPES, ReadingError
from derive.meaning.forms import key_of, letters_in, name_of
from derive.meaning.scope import Definition, Scope
from derive.syntax import Node
from derive.terms import Named, Relation, ShapeError, Term, Var, fresh

Rule = Callable[["Builder", Node], Term]
RULES: dict[str, Rule] = {}
T = TypeVar("T")
Memo = dict[tuple[object, ...], tuple[Term, int]]  # a form in its surroundings: its term, and the sizes that it fitted
_MAX_PASSES = 120
_MAX_STEPS = 20_000  # in one pass: definitions can nest so that a term doubles with each


class Again(Exception):
    """Something was learnt that spoils the pass."""


def builds(*kinds: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(kinds, rule))
        return rule

    return register


class Builder:
    """One pass over a relation."""

    def __init__(self, scope: Scope, unfolded: Sequence[Definition], options: frozenset[str], guesses: Guesses):
        self.scope, self.options, self.guesses = scope, options, guesses
        self.unfolded: dict[str, list[Definition]] = {}
        for definition in unfolded:
            self.unfolded.setdefault(definition.key, []).append(definition)
        self.fact_kinds = {definition.head.kind for definition in unfolded} - {"symbol"}
        self.bound: dict[Node, Term] = {}
        self.parameters: dict[Node, Term] = {}
        self.arguments: dict[Node, Node] = {}  # the parameters' values as they were written
        self.unfolding: list[Definition] = []
        self.measure: str | None = None  # that of the expectation which we are inside
        self.in_call = False
        self.variables: dict[str, Var] = {}
        self.declaring: set[str] = set()
        self.measures: dict[Term, object] = {}  # what each bound point runs over
        self.limits: dict[Term | None, tuple[Term, Term]] = {}  # of each bound index
        self.consulted: set[str] = set()
        self.used: dict[Definition, None] = {}
        self.guessed: set[str] = set()  # the names of variables and functions that no directive declares
        self.notes: dict[str, None] = {}  # what else the reading assumes
        self.doubts: list[ReadingError] = []  # errors that count only once the guesses have settled
        self.sides: tuple[Node, ...] = ()
        self.premise: Relation | None = None  # of a step
        self.tentative = False  # the reading may confirm a relation, but no alarm may rest on it
        self.up_to_constant = False
        self.formal = False  # an integral or series stands as a finite sum
        self.steps = self.fitted = 0
        self.memo: Memo | None = None
        self.new_entries: Memo = {}

    @property
    def strict(self) -> bool:
        return self.scope.strict

    @property
    def firm(self) -> bool:
        """Nothing so far was guessed."""
        return not self.guessed and all(definition.firm for definition in self.used)

    def option(self, name: str) -> bool:
        self.consulted.add(name)
        return name in self.options

    def __call__(self, node: Node) -> Term:
        if self.memo is None:
            return self._built(node)
        key = (node, self.measure, self.in_call, len(self.unfolding), *self.bound.items(), *self.parameters.items())
        if (known := self.memo.get(key)) is None:
            fitted = self.fitted
            term = self._built(node)
            self.new_entries[key] = (term, self.fitted - fitted)
            return term
        self.fitted += known[1]
        return known[0]

    def _built(self, node: Node) -> Term:
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise ReadingError("its definitions make it too large")
        if node.kind in self.fact_kinds and (term := self.defined(node)) is not None:
            return term
        if node.kind not in RULES:
            raise ReadingError("dots stand where a value should" if node.kind == "dots" else "a value is missing")
        return RULES[node.kind](self, node)

    def local(self, node: Node) -> Term | None:
        return self.bound.get(node) or self.parameters.get(node)

    @property
    def indices(self) -> frozenset[str]:
        """The letters that now stand for an index."""
        locals_ = (*self.bound.items(), *self.parameters.items())
        return frozenset(
            node.text for node, term in locals_ if term.free and all(v.domain.integer and not v.over for v in term.free)
        )

    def definition_of(self, node: Node) -> tuple[Definition, dict[Node, Node]] | None:
        for definition in self.unfolded.get(key_of(node), ()) if self.unfolded else ():
            if definition not in self.unfolding and (values := definition.bind(node, self.indices)) is not None:
                return definition, values
        if node.kind == "symbol" and node.children:  # a directive's family may be used with any index
            for definition in (found for group in self.unfolded.values() for found in group if found.indices):
                if definition not in self.unfolding and (values := definition.bind(node)) is not None:
                    return definition, values
        return None

    def defined(self, node: Node) -> Term | None:
        if not (found := self.definition_of(node)):
            return None
        definition, values = found
        self.used[definition] = None
        arguments = {parameter: self(argument) for parameter, argument in values.items()}
        # A definition may mention the variable of an integral around its use; in notes, the index of a sum as well.
        outer = self.bound, self.parameters, self.arguments
        self.arguments = {parameter: self.arguments.get(argument, argument) for parameter, argument in values.items()}
        self.bound = {
            name: term
            for name, term in self.bound.items()
            if name not in arguments and not (definition.firm and isinstance(term, Var) and term.domain.integer)
        }
        self.parameters = arguments
        self.unfolding.append(definition)
        try:
            value = self(definition.value)
        finally:
            self.unfolding.pop()
            self.bound, self.parameters, self.arguments = outer
        readable = node.kind in ("symbol", "call") and not any(map(self.local, node.walk()))
        return Named(name_of(node), value) if readable and r"\operatorname" not in name_of(node)[1:] else value

    @contextmanager
    def binding(self, names: Mapping[Node, Term]) -> Iterator[None]:
        outer = self.bound
        self.bound = {**outer, **names}
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def at_top(self) -> Iterator[None]:
        """For a declaration, which sees no bound name."""
        outer = self.bound, self.parameters, self.measure, self.in_call
        self.bound, self.parameters, self.measure, self.in_call = {}, {}, None, True
        try:
            yield
        finally:
            self.bound, self.parameters, self.measure, self.in_call = outer

    def new_variable(self, like: Var) -> Var:
        """A variable to bind, which captures nothing that the local names stand for."""
        taken = [variable for term in (*self.bound.values(), *self.parameters.values()) for variable in term.free]
        if like.domain.integer and like.name in self.scope.firm_letters:
            taken += [Var(letter) for letter in self.scope.firm_letters]
        return fresh(like, taken)

    def mentions_index(self, node: Node) -> bool:
        return not letters_in(node).isdisjoint(self.indices)

    def fitting_size(self) -> Term:
        """The size of an `I` or a `1` that does not state it."""
        self.fitted += 1
        return self.guesses.size(("fitted", self.fitted), "n_0")


def build(
    make: Callable[[Builder], T],
    scope: Scope,
    unfolded: Sequence[Definition],
    options: frozenset[str],
    guesses: Guesses,
) -> tuple[T, Builder]:
    """Run `make` until the guesses settle. They are updated in place."""
    for _ in range(_MAX_PASSES):
        guesses.begin()
        builder = Builder(scope, unfolded, options, guesses)
        try:
            result = make(builder)
        except Again:
            continue
        except ShapeError as error:
            if not guesses.settled or (error.sizes and guesses.unify(*error.sizes)):
                continue
            raise ReadingError(str(error), UNKNOWN_SHAPES, ill_formed=builder.firm) from None
        except ReadingError:
            if guesses.settled:
                raise
            continue
        if guesses.settled and builder.doubts:
            raise builder.doubts[0]
        if guesses.settled:
            return result, builder
    raise ReadingError("its names are used in ways that conflict", UNKNOWN_SHAPES)


def rebuild(make: Callable[[Builder], T], like: Builder, memo: Memo) -> T | None:
    """A quick pass over a form that differs little from the one `like` built. None if its guesses would change.

    The parts in `memo` are not visited, so the builder learns nothing of what the reading uses or assumes.
    """
    guesses = like.guesses.copy()
    builder = Builder(like.scope, [found for group in like.unfolded.values() for found in group], like.options, guesses)
    builder.memo, builder.variables = memo, dict(like.variables)
    try:
        result = make(builder)
    except Again:
        return None
    except ShapeError as error:
        raise ReadingError(str(error), UNKNOWN_SHAPES) from None
    if not guesses.settled:
        return None
    memo.update(builder.new_entries)
    return result
