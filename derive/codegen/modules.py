"""One module for the labelled equations of a document, or for results of the library."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from derive.codegen.emit.module import module_text
from derive.codegen.emit.names import Namespace
from derive.codegen.functions import build
from derive.derivation.notes import Notes
from derive.derivation.quotation import Quotation
from derive.derivation.quoting import quote_entry
from derive.results import Result


@dataclass(frozen=True)
class Module:
    source: str  # empty if no equation has code
    refusals: tuple[str, ...]  # for each that has none, its place and the cause


def module_of(file: str, labels: Sequence[str], given: Sequence[str]) -> Module:
    """Raises ValueError for a label that the file does not have."""
    notes = Notes(file, given)
    equations = [*map(notes.equation, dict.fromkeys(labels))] or [x for x in notes.equations if x.gives_value]
    if not equations:
        raise ValueError(f"{file} has no labelled equation that gives a name its value")
    quotes = {f"{x.place}: no code for {x.label}": partial(notes.quote, x.label) for x in equations}
    return _module(quotes, f"The equations of {os.path.basename(file)}, each tested against its LaTeX.")


def module_of_entries(entries: Sequence[Result], given: Sequence[str]) -> Module:
    quotes = {f"no code for {entry.name}": partial(quote_entry, entry, given) for entry in entries}
    return _module(quotes, "Standard results, each tested against its LaTeX.")


def _module(quotes: Mapping[str, Callable[[], Quotation]], title: str) -> Module:
    """Each formula is keyed by the words that begin its refusal."""
    texts, refusals, namespace = [], [], Namespace()
    for refusal, quoted in quotes.items():
        try:
            texts.append(build({"": quoted()}, None, namespace).text)
        except ValueError as error:
            refusals.append(f"{refusal}: {error}")
    return Module(module_text(texts, title) if texts else "", tuple(refusals))
