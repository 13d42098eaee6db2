"""The text of a function, with its docstring and annotations, and of a module of such functions."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from derive.codegen.emit import code as c
from derive.codegen.emit.code import Code
from derive.codegen.emit.emitter import Emitter
from derive.codegen.emit.inputs import Checks, Input, raising
from derive.codegen.emit.literals import docstring, string, wrapped
from derive.codegen.emit.names import Namespace, names_read
from derive.codegen.emit.silencing import silencing
from derive.codegen.emit.statements import WIDTH, Statements
from derive.codegen.errors import Unsupported
from derive.codegen.tensors.nodes import Argument, Array, Node, Parameter

_ARRAY = "NDArray[np.float64]"


@dataclass(frozen=True)
class Definition:
    """All that goes into one function. Only `summary`, `notes` and the keys of `results` may hold a user's text."""

    name: str
    summary: str
    notes: tuple[str, ...]
    inputs: tuple[Input, ...]
    results: Mapping[str, Array]  # the key "" marks a function with one result, which is returned as it is
    names: Mapping[str, str]  # for the nodes that the author has named, by form
    namespace: Namespace


def module_text(functions: Sequence[str], title: str) -> str:
    read = names_read("\n".join(functions))

    def used(*names: str) -> str:
        return ", ".join(name for name in names if name in read)

    imports = [
        used("np") and "import numpy as np",
        (names := used("ArrayLike", "NDArray")) and f"from numpy.typing import {names}",
        (names := used("linalg", "special")) and f"from scipy import {names}",
        used("distance") and "from scipy.spatial import distance",
    ]
    head = "\n\n".join(filter(None, [docstring(wrapped(title), ""), "\n".join(filter(None, imports))]))
    return "\n\n\n".join([head, *functions]) + "\n"


def function_text(definition: Definition) -> str:
    arrays = list(definition.results.values())
    emitter = Emitter.prepared(arrays, definition.names)

    def spell(size: Node) -> str:
        return Statements([], Namespace()).inline(emitter.integer(size).code)

    checks = Checks(definition.inputs, spell)
    results = {key: _result(emitter, array, definition.inputs) for key, array in definition.results.items()}
    _require_sizes(definition, checks)
    statements = Statements([*[guard.condition for guard in emitter.guards], *results.values()], definition.namespace)
    for guard in emitter.guards:
        message = f"a subscript is out of range: check {' and '.join(guard.names)}"
        statements.lines += raising(statements.text(guard.condition), message)
    texts = {key: statements.text(code) for key, code in results.items()}
    entries = [f"    {string(key)}: {text}," for key, text in texts.items()]
    statements.lines += [f"return {texts['']}"] if "" in texts else ["return {", *entries, "}"]
    preamble = checks.lines(statements.lines)
    body = [*preamble, *[""] * bool(preamble), *statements.lines]
    head = [*silencing(arrays), _signature(definition), docstring(_documentation(definition, checks), "    ")]
    return "\n".join([*head, textwrap.indent("\n".join(body), "    ")])


def _require_sizes(definition: Definition, checks: Checks) -> None:
    roots = [*definition.results.values(), *[size for entry in definition.inputs for size in entry.sizes]]
    parameters = {parameter for root in roots for parameter in _parameters(root)}
    if missing := sorted({parameter.name for parameter in parameters if not checks.knows(parameter)} - {"..."}):
        raise Unsupported(f"no argument shows the size {', '.join(missing)}: name it in `args`")


def _parameters(node: Node) -> set[Parameter]:
    parts = list(node.walk())
    indices = [index for part in parts for index in (part.axes if isinstance(part, Array) else part.free)]
    sizes = [found for index in indices for found in index.size.walk()]
    return {part.parameter for part in parts + sizes if isinstance(part, Argument)}


def _result(emitter: Emitter, array: Array, inputs: Sequence[Input]) -> Code:
    """A float or a new array, never a view of an argument."""
    value = emitter.value(array.body, array.axes)
    scalars = [entry for entry in inputs if entry.broadcasts]
    if any(entry.parameter not in _parameters(array) for entry in scalars):
        shape = c.suffixed(c.call("np.broadcast", *[Code(entry.name) for entry in scalars]), ".shape")
        return c.suffixed(c.call("np.full", shape, value.code, dtype="float"), "[()]")
    if scalars and value.code.is_name:
        return c.suffixed(c.call("np.array", value.code), "[()]")
    if scalars:  # [()] turns an array without axes into a number
        return c.suffixed(value.code, "[()]") if value.code.template.startswith("np.where") else value.code
    if not array.axes:
        return c.call("float", value.code)
    code = emitter.spread(value, array.axes).code
    is_fresh = _source(code).parts and ".diagonal" not in code.template and code.template != "np.einsum({}, {})"
    return code if is_fresh else c.call("np.array", code, dtype="float")


def _source(code: Code) -> Code:
    return _source(code.parts[0]) if code.is_view else code


def _signature(definition: Definition) -> str:
    def annotation(entry: Input) -> str:
        return "int" if entry.is_int else "ArrayLike"

    kinds = dict.fromkeys(_kind(array, definition.inputs) for array in definition.results.values())
    returned = " | ".join(kinds) if "" in definition.results else f"dict[str, {' | '.join(kinds)}]"
    arguments = [f"{entry.name}: {annotation(entry)}" for entry in definition.inputs]
    if len(line := f"def {definition.name}({', '.join(arguments)}) -> {returned}:") <= WIDTH:
        return line
    lines = [", ".join(arguments)] if len(", ".join(arguments)) + 4 <= WIDTH else [f"{x}," for x in arguments]
    return "\n".join([f"def {definition.name}(", *[f"    {line}" for line in lines], f") -> {returned}:"])


def _kind(array: Array, inputs: Sequence[Input]) -> str:
    return _ARRAY if array.axes else f"float | {_ARRAY}" if any(entry.broadcasts for entry in inputs) else "float"


def _documentation(definition: Definition, checks: Checks) -> list[str]:
    def kind(entry: Input) -> str:
        scalar = "int" if entry.is_int else "float or array, broadcast" if entry.broadcasts else "float"
        return f"array of shape {checks.shape(entry)}" if entry.sizes else scalar

    lines = wrapped(definition.summary)
    if definition.notes:
        lines += ["", *[line for note in definition.notes for line in wrapped(note)]]
    if definition.inputs:
        lines += ["", "Parameters", "----------"]
    for entry in definition.inputs:
        lines += wrapped(", ".join(filter(None, [f"{entry.name} : {kind(entry)}", entry.description])))
    lines += ["", "Returns", "-------"]
    for key, array in definition.results.items():
        broadcasts = any(entry.broadcasts for entry in definition.inputs)
        result = Input(Parameter(""), tuple(axis.size for axis in array.axes), broadcasts=broadcasts)
        lines += wrapped(f"{key} : {kind(result)}" if key else kind(result))
    return lines
