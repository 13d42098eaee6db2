"""A spell-checker for the mathematics in lecture notes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.version import __version__

if TYPE_CHECKING:
    from derive.api import check, check_file
    from derive.codegen import function
    from derive.derivation import Derivation, NoClosedForm, assert_agrees, maximum_likelihood, work_out

# Each name's module loads on first use, which keeps the command's start short.
_EXPORTS = {
    "check": "derive.api",
    "check_file": "derive.api",
    "function": "derive.codegen",
    "Derivation": "derive.derivation",
    "NoClosedForm": "derive.derivation",
    "assert_agrees": "derive.derivation",
    "maximum_likelihood": "derive.derivation",
    "work_out": "derive.derivation",
}

__all__ = ["__version__", *_EXPORTS]


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
