"""One module for the labelled equations of a document."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass

from derive.codegen.emit.module import module_text
from derive.codegen.emit.names import Namespace
from derive.codegen.functions import build
from derive.derivation.notes import Notes


@dataclass(frozen=True)
class Module:
    source: str  # empty if no equation has code
    refusals: tuple[str, ...]  # for each that has none, its place and the cause


def module_of(file: str, labels: Sequence[str], given: Sequence[str]) -> Module:
    """Raises ValueError for a label that the file does not have."""
    notes, namespace = Notes(file, given), Namespace()
    equations = [*map(notes.equation, dict.fromkeys(labels))] or [x for x in notes.equations if x.gives_value]
    if not equations:
        raise ValueError(f"{file} has no labelled equation that gives a name its value")
    texts, refusals = [], []
    for equation in equations:
        try:
            texts.append(build({"": notes.quote(equation.label)}, None, namespace).text)
        except ValueError as error:
            refusals.append(f"{equation.place}: no code for {equation.label}: {error}")
    title = f"The equations of {os.path.basename(file)}, each tested against its LaTeX."
    return Module(module_text(texts, title) if texts else "", tuple(refusals))
