"""`derive.function`."""

from __future__ import annotations

import linecache
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any, Protocol

from derive import terms as t
from derive.codegen.arguments import bind
from derive.codegen.closing import closed
from derive.codegen.emit.module import module_text
from derive.codegen.emit.names import Namespace, identifier
from derive.codegen.formula import Formula
from derive.codegen.verifying import verify
from derive.codegen.writing import write_function
from derive.derivation.reading import directives, read, with_reals_declared
from derive.derivation.values import as_data

TITLE = "Written from LaTeX, and tested against it in exact arithmetic."


class Generated(Protocol):
    """A plain function. `source` is a module that defines it under its `__name__`."""

    __name__: str
    source: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...


@dataclass(frozen=True)
class Built:
    function: Generated
    text: str  # its definition alone, for a module of several


def function(latex: str, args: Sequence[str] | None = None, given: Iterable[str] = ()) -> Generated:
    known = with_reals_declared(latex, directives(given))
    term, assumptions = read(latex, known)
    formula = Formula({"": term}, assumptions, lambda text: read(text, with_reals_declared(text, known)), latex)
    return build(formula, None if args is None else directives(args), Namespace()).function


def build(formula: Formula, args: Sequence[str] | None, module: Namespace) -> Built:
    conditions: list[str] = []
    terms = {key: as_data(closed(term, formula.assumptions, conditions)) for key, term in formula.terms.items()}
    assumptions = tuple(found for relation in formula.assumptions if isinstance(found := as_data(relation), t.Relation))
    binding = bind(replace(formula, terms=terms, assumptions=assumptions), args)
    name = module.claim(identifier(formula.name) if formula.name else "formula")
    text = write_function(binding, name, formula.text, _notes(formula, terms, conditions))
    made = _defined(module_text([text], TITLE), name)
    verify(made, terms, binding)
    return Built(made, text)


def _notes(formula: Formula, terms: dict[str, t.Term], conditions: list[str]) -> list[str]:
    parts = [part for term in terms.values() for part in term.walk() if isinstance(part, t.Named)]
    notes = [f"= {t.to_latex(term)}" for key, term in terms.items() if not key and term != as_data(formula.terms[key])]
    notes += [f"where {part.name} = {t.to_latex(part.value)}" for part in parts]
    assumed = [*map(t.to_latex, formula.assumptions), *[condition.replace("$", "") for condition in conditions]]
    return list(dict.fromkeys(notes + [f"for {condition}" for condition in assumed]))


def _defined(source: str, name: str) -> Generated:
    """Tracebacks and `inspect` show its lines."""
    path = f"<{name} {blake2b(source.encode(), digest_size=4).hexdigest()}>"
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
    module: dict[str, Any] = {"__name__": name}
    exec(compile(source, path, "exec", dont_inherit=True), module)  # our own text: a user's is in string literals only
    module[name].source = source
    made: Generated = module[name]
    return made
