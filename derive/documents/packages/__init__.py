"""The commands of common packages, in plain LaTeX. Each `.tex` file here stands for the package of its name."""

from __future__ import annotations

import os
from functools import cache

from derive.documents.choices import Chooser
from derive.documents.definitions import DEFINERS
from derive.documents.macros import Macro, Origin
from derive.documents.packages import matrices, units
from derive.documents.scope import Definitions
from derive.documents.stream import PARAGRAPH, Stream

# What the files can't say in macros.
COMPUTED_MACROS: dict[str, Chooser] = matrices.MACROS | units.MACROS

_KNOWN = ("braket", "cases", "commath", "physics", "siunitx")
_AMBIGUOUS = ("\\si", "\\unit", "\\ang")  # often an author's sigma, unit vector or angle brackets


class _Package(Definitions):
    """Takes every definition, also one that names a helper defined further down."""

    def define(self, name: str, macro: Macro) -> None:
        self.macros[name] = macro


@cache
def _macros(name: str, origin: Origin) -> dict[str, Macro]:
    with open(os.path.join(os.path.dirname(__file__), name + ".tex"), encoding="utf-8") as file:
        stream, package = Stream(file.read()), _Package()
    while token := stream.next():
        if token.text != PARAGRAPH:
            DEFINERS[token.text](stream, package)
    return {name: macro._replace(origin=origin) for name, macro in package.macros.items()}


@cache
def _customary() -> dict[str, Macro]:
    """Notes are often read without their preamble, so a command with one usual meaning needs no package."""
    return {
        name: macro
        for package in ("siunitx", "physics", "customary")
        for name, macro in _macros(package, Origin.CUSTOM).items()
        if name not in _AMBIGUOUS
    }


def fallbacks() -> Definitions:
    """What is defined before a document defines anything."""
    return Definitions(dict(_customary()))


def require(package: str, definitions: Definitions, options: str = "") -> None:
    """Load a package, if it is known here. The author's own definitions stay."""
    if package in definitions.packages:
        return
    definitions.packages.add(package)
    if package not in _KNOWN:
        return
    macros = dict(_macros(package, Origin.PACKAGE))
    if package == "physics":
        macros |= _macros("physics-changes", Origin.PACKAGE)
        macros |= {} if "notrig" in options else _macros("physics-trig", Origin.PACKAGE)
    elif package == "siunitx" and "physics" in definitions.packages:
        del macros["\\qty"]  # as siunitx leaves it to physics
    definitions.macros |= {name: macro for name, macro in macros.items() if not definitions.is_authored(name)}
