"""Asking SymPy for an antiderivative. Its answer is only a guess, which the caller checks by differentiating."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from derive import terms as t
from derive.prove import sympy_bridge
from derive.prove.calculus import derivatives
from derive.prove.convert.converter import Converter
from derive.prove.normal import signs
from derive.prove.normal.form import Atom, Poly, descendants
from derive.prove.readback.reader import Reader
from derive.prove.scope import Stuck, current
from derive.prove.sympy_bridge import sympy

_SECONDS, _MOST_ATOMS = 1.5, 14
_ELEMENTARY = ("symbol", "bound", "pi", "base", "exp", "log", "apply")


class _OutOfTime(BaseException):
    """Not an `Exception`, which SymPy would swallow in places."""


@contextmanager
def _backstop(seconds: float) -> Iterator[None]:
    """Interrupt the block after so long. A timer of the caller's is put back afterwards."""

    def stop(*_: object) -> None:
        raise _OutOfTime

    started = time.monotonic()
    handler = signal.signal(signal.SIGALRM, stop)
    pending, interval = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if pending:
            signal.setitimer(signal.ITIMER_REAL, max(pending - (time.monotonic() - started), 0.001), interval)


def antiderivative(p: Poly, x: Atom) -> Poly:
    atoms = descendants(p)
    can_be_stopped = threading.current_thread() is threading.main_thread() and hasattr(signal, "setitimer")
    if not can_be_stopped or current().cut_short or len(atoms) > _MOST_ATOMS:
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
    try:
        with _backstop(_SECONDS):
            guess = sympy.integrate(integrand, variable, conds="none", meijerg=False)
    except _OutOfTime:
        current().cut_short = True
        raise Stuck from None
    except Exception as error:  # SymPy has no one class for the inputs that it cannot handle
        raise Stuck from error
    converter = Converter({name: atom.poly for atom, name in names.items()}, False)
    return converter.scalar(sympy_bridge.from_sympy(guess, symbols))
