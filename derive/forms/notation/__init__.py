"""A syntax tree to a form. Each module registers the notations that it reads."""

from derive.forms.notation import calculus, calls, derivatives, functions, groups, integrals, numbers, scripts, tables
from derive.forms.notation.resolver import Notation, bare_names, resolve
