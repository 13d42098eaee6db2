"""`derive.function`."""

from __future__ import annotations

import linecache
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from hashlib import blake2b
from typing import Any, Protocol

from derive import terms as t
from derive.codegen.arguments import bind
from derive.codegen.closing import closed
from derive.codegen.emit.module import module_text
from derive.codegen.emit.names import Namespace, identifier
from derive.codegen.errors import Unsupported
from derive.codegen.sizes import with_letters
from derive.codegen.verifying import verify
from derive.codegen.writing import write_function
from derive.derivation import Derivation
from derive.derivation.quotation import Quotation
from derive.derivation.quoting import quote, quote_entry, quote_results, quote_with_shapes
from derive.derivation.reading import directives
from derive.derivation.values import as_data
from derive.engine.course import results_under
from derive.results import Result, library
from derive.settings import FILE_NAME, SettingsError, SettingsFinder

TITLE = "Written from LaTeX, and tested against it in exact arithmetic."
_LONGEST_NAME = 40


class Generated(Protocol):
    """A plain function. `source` is a module that defines it under its `__name__`."""

    __name__: str
    source: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...


@dataclass(frozen=True)
class Built:
    function: Generated
    text: str  # its definition alone, for a module of several


def function(
    latex: str | Derivation,
    args: Sequence[str] | None = None,
    given: Iterable[str] = (),
    file: str | os.PathLike[str] | None = None,
) -> Generated:
    r"""A NumPy function that computes a formula, with its text in `.source`.

    `args` names the arguments in order; each is a name, or LaTeX such as `\sigma^2`. With `file`, the formula has that
    document's macros and definitions, and may be a label. Without, it may be the name of a result in the library.
    A derivation with named results gives a dictionary.
    Raises `NoClosedForm` where a part can't be worked out, and `ValueError` for any other formula that has no code.
    """
    names = None if args is None else directives(args)
    if isinstance(latex, Derivation):
        quoted = quote_results(latex, latex.results, directives(given))
        is_single = len(latex.results) == 1 and not latex.results[0].key
        return build({"": quoted.popitem()[1]} if is_single else quoted, names).function
    if file is None and isinstance(latex, str) and (entry := _entry_named(latex)):
        return build({"": quote_entry(entry, directives(given))}, names).function
    found = (
        quote_with_shapes(latex, directives(given), names)
        if file is None
        else quote(latex, directives(given), file, names)
    )
    return build({"": found}, names, written=latex if file is None else None).function


def _entry_named(name: str) -> Result | None:
    """Of the library, or of the course in whose folder the program runs. A mistyped name is no product of letters."""
    if not re.fullmatch(r"[A-Za-z][\w-]{2,}", name):
        return None
    try:
        settings = SettingsFinder().for_file(FILE_NAME)
        known = results_under(settings) if any(own.name == name for own in settings.results) else library()
    except SettingsError as error:
        raise ValueError(str(error)) from None
    if name not in known and re.fullmatch(r"(?=.*[a-z]{5})[a-z-]+", name):
        near = get_close_matches(name, [*known, *[own.name for own in settings.results]])
        hint = f"did you mean {' or '.join(near)}?" if near else "write a product of letters with spaces"
        raise ValueError(f"the library has no result {name}; {hint}")
    return known.get(name)


def build(
    quoted: Mapping[str, Quotation],
    args: Sequence[str] | None,
    module: Namespace | None = None,
    written: str | None = None,
) -> Built:
    """The key "" marks a single result. `written` is the caller's own LaTeX, for the docstring."""
    conditions: list[str] = []
    worked = {key: _worked_out(found, conditions) for key, found in quoted.items()}
    general, fixed = with_letters(worked)
    binding = bind(general, args)
    name = (module or Namespace()).claim(_name(quoted[""]) if "" in quoted else "results")
    summary, *notes = _description(quoted, worked, conditions, written)
    text = write_function(binding, name, summary, notes, fixed, False)
    verify(_defined(text, name), {key: found.term for key, found in general.items()}, binding)
    if fixed:
        text = write_function(binding, name, summary, notes, fixed, True)
    return Built(_defined(text, name), text)


def _worked_out(quoted: Quotation, conditions: list[str]) -> Quotation:
    if any(variable.name.startswith(r"\operatorname{eigenvectors}") for variable in t.variables(quoted.term)):
        raise Unsupported("no code is written for the exponential of a matrix: use scipy.linalg.expm")
    term = as_data(closed(quoted.term, quoted.assumptions, conditions))
    assumptions = tuple(found for found in map(as_data, quoted.assumptions) if isinstance(found, t.Relation))
    return replace(quoted, term=term, assumptions=assumptions)


def _name(quoted: Quotation) -> str:
    """`eq:ridge` gives ridge. A label such as `eq:3` says less than the left side."""
    label = re.sub(r"^(eqn?|equation)[:._-]?(?=\d)|^\w+:|^(eqn?|equation)[._-]", "", quoted.label).replace("-", "_")
    for latex in (label, quoted.left.partition("(")[0]):
        is_name = re.match(r"\W*[A-Za-z]", latex) and not re.search(r"\\(int|sum|prod|lim|frac|arg)|\[", latex)
        if is_name and len(name := identifier(latex)) <= _LONGEST_NAME:
            return name
    return "formula"


def _description(
    quoted: Mapping[str, Quotation], worked: Mapping[str, Quotation], conditions: list[str], written: str | None
) -> list[str]:
    lines = []
    for key, found in quoted.items():
        lines.append(written or " = ".join(filter(None, [found.left, t.to_latex(found.term)])))
        if worked[key].term != as_data(found.term):
            lines.append(f"= {t.to_latex(worked[key].term)}")
    names = [part for found in worked.values() for part in found.term.walk() if isinstance(part, t.Named)]
    lines += [f"where {part.name} = {t.to_latex(part.value)}" for part in names]
    lines += [f"for {t.to_latex(relation)}" for found in quoted.values() for relation in found.assumptions]
    lines += [condition.replace("$", "") for condition in conditions]
    if guessed := [identifier(name) for found in quoted.values() for name in found.guessed]:
        lines.append(f"Taken for numbers, since the notes give them no shape: {', '.join(guessed)}.")
    return list(dict.fromkeys(lines))


def _defined(text: str, name: str) -> Generated:
    """Tracebacks and `inspect` show its lines."""
    source = module_text([text], TITLE)
    path = f"<{name} {blake2b(source.encode(), digest_size=4).hexdigest()}>"
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
    module: dict[str, Any] = {"__name__": name}
    exec(compile(source, path, "exec", dont_inherit=True), module)  # our own text: a user's is in string literals only
    module[name].source = source
    made: Generated = module[name]
    return made
