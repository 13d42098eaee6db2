"""The first lines of a function: each argument becomes an array, and its shape is checked."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from derive.codegen.emit.names import names_read
from derive.codegen.emit.statements import WIDTH
from derive.codegen.tensors import algebra as a
from derive.codegen.tensors.nodes import Argument, Node, Parameter


@dataclass(frozen=True)
class Input:
    parameter: Parameter
    sizes: tuple[Node, ...]
    description: str = ""  # plain words, such as "positive definite"
    broadcasts: bool = False
    may_be_matrix: bool = False  # it was taken for a number on no evidence

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_int(self) -> bool:
        return self.parameter.whole and not self.sizes


def raising(condition: str, message: str) -> list[str]:
    return [f"if {condition}:", *_raise(message)]


def _raise(message: str, tail: str = "") -> list[str]:
    def quoted(text: str) -> str:
        return ("f" if "{" in text else "") + f'"{text}"'

    if len(line := f"    raise ValueError({quoted(message)}){tail}") + 4 <= WIDTH:
        return [line]
    pieces = [""]
    for word in re.findall(r"(?:\{[^}]*\}|\S)+ ?", message):
        if len(pieces[-1] + word) > WIDTH - 15:
            pieces.append("")
        pieces[-1] += word
    return ["    raise ValueError(", *[f"        {quoted(piece)}" for piece in pieces], f"    ){tail}"]


class Checks:
    """`spell` writes a size in Python."""

    def __init__(self, inputs: Sequence[Input], spell: Callable[[Node], str]) -> None:
        self._inputs, self._spell = inputs, spell
        self._known = {entry.name for entry in inputs}
        self._reads: dict[str, str] = {}  # the lines that read a size off a shape, with that size
        self._lines = [line for entry in inputs for line in _converted(entry)]
        waiting = [entry for entry in inputs if not (entry.is_int or entry.broadcasts)]
        while waiting:
            entry = next((entry for entry in waiting if self._is_readable(entry)), waiting[0])
            waiting.remove(entry)
            self._check(entry)
        self._lines += _broadcast_check([entry.name for entry in inputs if entry.broadcasts])

    def lines(self, body: Sequence[str]) -> list[str]:
        """Without the sizes that nothing uses."""
        used = names_read("\n".join([*self._lines, *body]))
        return [line for line in self._lines if line not in self._reads or self._reads[line] in used]

    def shape(self, entry: Input) -> str:
        sizes = [self._spell(size) for size in entry.sizes]
        return f"({', '.join(sizes)}{',' if len(sizes) == 1 else ''})"

    def knows(self, size: Parameter) -> bool:
        return size.name in self._known or size.name.isdigit()

    def _unknown(self, size: Node) -> list[Argument]:
        return [part for part in size.walk() if isinstance(part, Argument) and not self.knows(part.parameter)]

    def _is_readable(self, entry: Input) -> bool:
        return all(len(self._unknown(size)) <= 1 for size in entry.sizes)

    def _check(self, entry: Input) -> None:
        name, shape = entry.name, self.shape(entry)
        wanted = f"have shape {shape}" if entry.sizes else "be a number"
        reads = []
        for place, size in enumerate(entry.sizes):
            if len(unknown := self._unknown(size)) == 1 and (
                read := self._solved(size, unknown[0], f"{name}.shape[{place}]")
            ):
                reads.append(f"{unknown[0].parameter.name} = {read}")
                self._reads[reads[-1]] = unknown[0].parameter.name
                self._known.add(unknown[0].parameter.name)
        if reads or not entry.sizes:
            found = f"{{{name}.shape}}" if entry.sizes else f"of shape {{{name}.shape}}"
            self._lines += [
                *raising(f"{name}.ndim != {len(entry.sizes)}", f"{name} must {wanted}, not {found}"),
                *reads,
            ]
        if len(reads) < len(entry.sizes):
            values = f" = {{{shape}}}" if re.search("[A-Za-z]", shape) else ""
            self._lines += raising(f"{name}.shape != {shape}", f"{name} must {wanted}{values}, not {{{name}.shape}}")

    def _solved(self, size: Node, unknown: Argument, length: str) -> str | None:
        """The unknown, where the size is that plus something known, as in n + 1."""
        rest = a.subtract(a.unclamped(size), unknown)
        if self._unknown(rest):
            return None
        return self._spell(a.subtract(Argument(Parameter(length, integer=True)), rest))


def _converted(entry: Input) -> list[str]:
    name = entry.name
    if entry.is_int:
        return raising(f"not isinstance({name}, int | np.integer)", f"{name} must be an integer, not {{{name}!r}}")
    if entry.parameter.whole:
        check = raising(
            f"not np.issubdtype({name}.dtype, np.integer)", f"{name} must hold integers, not {{{name}.dtype}}"
        )
        return [f"{name} = np.asarray({name})", *check, f"{name} = {name}.astype(int, copy=False)"]
    lines = [f"{name} = np.asarray({name}, dtype=float)"]
    if entry.may_be_matrix and entry.broadcasts:  # or else A B would be taken entry by entry, in silence
        lines += raising(f"{name}.ndim > 1", f"{name} was taken for a number: declare it as a matrix if it is one")
    return lines


def _broadcast_check(names: list[str]) -> list[str]:
    if len(names) < 2:
        return []
    shapes = ", ".join(f"{name} {{{name}.shape}}" for name in names)
    return [
        "try:",
        f"    np.broadcast({', '.join(names)})",
        "except ValueError:",
        *_raise(f"cannot broadcast {shapes}", " from None"),
    ]
