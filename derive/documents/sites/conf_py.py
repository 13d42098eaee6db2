"""The settings of Sphinx. A `conf.py` is parsed, and never run: only values that are written out count."""

from __future__ import annotations

import ast
import warnings
from typing import TYPE_CHECKING, Any

from derive.documents.builder import Builder
from derive.documents.files import Format
from derive.documents.sites.macros import define_from_options, define_from_script
from derive.documents.sites.metadata import read_header

if TYPE_CHECKING:
    from derive.documents.projects import Project

_LONGEST_STRING = 1_000_000
_PREAMBLES = ("latex_preamble", "pngmath_latex_preamble", "imgmath_latex_preamble", "latex_macros", "katex_macros")
_RENDERERS = ("mathjax_config", "mathjax2_config", "mathjax3_config", "mathjax4_config")


def parse_conf(builder: Builder) -> dict[str, Any]:
    """The values that the builder's source gives to names at its top level."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of strings such as "\sum", which Python keeps as they are
            module = ast.parse(builder.source.text.encode(errors="surrogateescape"))
        names: dict[str, Any] = {}
        for statement in module.body:
            _assign(statement, names)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        builder.notice("the macros here can't be read, as this is not valid Python", 0)
        return {}
    return names


def _assign(statement: ast.stmt, names: dict[str, Any]) -> None:
    match statement:
        case ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
            _store(target, _value(value, names), names)
        case ast.AugAssign(target=target, op=ast.Add(), value=value):
            _store(target, _value(ast.BinOp(target, ast.Add(), value), names), names)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=method), args=[argument])):
            held, added = _value(owner, names), _value(argument, names)
            if method == "update" and isinstance(held, dict) and isinstance(added, dict):
                held.update(added)
            elif method == "append" and isinstance(held, list):
                held.append(added)


def _store(target: ast.expr, value: object, names: dict[str, Any]) -> None:
    match target:
        case ast.Name(id=name):
            names[name] = value
        case ast.Subscript(value=owner, slice=ast.Constant(value=key)) if isinstance(
            held := _value(owner, names), dict
        ):
            held[key] = value


def _value(node: ast.expr | None, names: dict[str, Any]) -> Any:
    """None for anything that only running the file could give."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name):
            return names.get(name)
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            return [_value(element, names) for element in elements]
        case ast.Dict(keys=keys, values=values):
            table: dict[object, object] = {}
            for key, inner in zip(keys, (_value(value, names) for value in values), strict=True):
                if isinstance(key, ast.Constant):
                    table[key.value] = inner
                elif key is None and isinstance(inner, dict):
                    table |= inner
            return table
        case ast.Call(func=ast.Name(id="dict"), keywords=keywords):
            return {keyword.arg: _value(keyword.value, names) for keyword in keywords}
        case ast.Subscript(value=owner, slice=ast.Constant(value=key)) if isinstance(
            held := _value(owner, names), dict
        ):
            return held.get(key)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            first, second = _value(left, names), _value(right, names)
            if isinstance(first, str | list) and isinstance(second, type(first)):
                return (first + second)[:_LONGEST_STRING]  # type: ignore[operator]
            return first or second
    return None


def apply_settings(settings: dict[str, Any], builder: Builder, project: Project) -> None:
    """Take the macros of the PDF first, and then those of the web pages."""
    definitions, conventions = builder.expander.definitions, project.conventions
    elements = settings.get("latex_elements")
    preambles = [elements.get("preamble") if isinstance(elements, dict) else None, *map(settings.get, _PREAMBLES)]
    for preamble in preambles:
        if isinstance(preamble, str):
            read_header(preamble, Format.LATEX, builder, project)
    define_from_options([settings.get(name) for name in _RENDERERS], definitions)
    if isinstance(options := settings.get("katex_options"), str):
        define_from_script(options, definitions, builder, 0)
    if isinstance(role := settings.get("default_role"), str):
        conventions.default_role = role
    if isinstance(extensions := settings.get("extensions") or settings.get("extra_extensions"), list):
        conventions.dollars |= any(isinstance(name, str) and name.endswith("math_dollar") for name in extensions)
    if isinstance(prolog := settings.get("rst_prolog"), str):
        read_header(prolog, Format.RST, builder, project)
