"""Syntax trees to forms. Each module settles one kind of notation."""

from derive.meaning.notation import calculus, calls, derivatives, functions, groups, integrals, numbers, scripts, tables
from derive.meaning.notation.resolver import Notation, Resolver, bare_letters, resolve
