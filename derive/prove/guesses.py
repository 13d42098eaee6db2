"""Asking SymPy for an antiderivative. Its answer is only a guess, which the caller checks by differentiating."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any

from derive import terms as t
from derive.prove import sympy_bridge
from derive.prove.calculus import derivatives
from derive.prove.convert.converter import Converter
from derive.prove.normal import signs
from derive.prove.normal.form import Atom, Poly, descendants
from derive.prove.readback.reader import Reader
from derive.prove.scope import Stuck, current
from derive.prove.sympy_bridge import sympy

_MOST_CALLS = 1_000_000  # about a second; the integrals of a first course take under a third of that
_MOST_ATOMS = 14
_ELEMENTARY = ("symbol", "bound", "pi", "base", "exp", "log", "apply")


class _OutOfCalls(BaseException):
    """Not an `Exception`, which SymPy would swallow in places."""


def _is_sympy(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").startswith("sympy.")


@contextmanager
def _limited(calls: int) -> Iterator[None]:
    """Interrupt the block after so many function calls.

    Unlike a timer, a count is the same on a slow machine, and works in any thread and on any platform. The hook of a
    debugger or of a coverage tool is put back afterwards.
    """

    def count(frame: FrameType, *_: object) -> None:
        nonlocal calls
        calls -= 1
        # Python drops an exception from a generator that is being closed, and the hook with it.
        if calls < 0 and not frame.f_code.co_flags & CO_GENERATOR and _is_sympy(frame):
            raise _OutOfCalls

    previous = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(previous)


@lru_cache(maxsize=256)
def _asked(integrand: Any, variable: Any, calls: int) -> tuple[Any, bool]:
    """SymPy's answer or None, and whether it was stopped. One attempt may meet the same integral several times."""
    try:
        with _limited(calls):
            return sympy.integrate(integrand, variable, conds="none", meijerg=False), False
    except _OutOfCalls:
        return None, True
    except Exception:  # SymPy has no one class for the inputs that it cannot handle
        return None, False


def antiderivative(p: Poly, x: Atom) -> Poly:
    atoms = descendants(p)
    if current().cut_short or len(atoms) > _MOST_ATOMS:
        raise Stuck
    if any(atom.kind not in _ELEMENTARY or (atom.kind == "symbol" and atom.args) for atom in atoms):
        raise Stuck
    # An exponential or a wave of anything but a line seldom has an antiderivative, and SymPy is slow to say so.
    curves = [atom.args[0] for atom in atoms if atom.kind == "exp" or atom.data in ("sin", "cos")]
    if any(x in derivatives.by(curve, x).free for curve in curves):
        raise Stuck
    bounds = [atom for atom in atoms if atom.kind == "bound"]
    names = {a: t.Var(f"?{k}", domain=t.POSITIVE if signs.positive(a.poly) else t.REALS) for k, a in enumerate(bounds)}
    if x not in names:
        raise Stuck
    term = Reader((), names).scalar(p)

    symbols = {sympy_bridge.to_sympy(variable): variable for variable in term.free}
    integrand, variable = sympy_bridge.to_sympy(term), sympy_bridge.to_sympy(names[x])
    guess, current().cut_short = _asked(integrand, variable, _MOST_CALLS)
    if guess is None:
        raise Stuck
    converter = Converter({name: atom.poly for atom, name in names.items()}, False)
    return converter.scalar(sympy_bridge.from_sympy(guess, symbols))
