"""TOML tables to results. The built-in subjects and a course's `derive.toml` are written in the same way."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from derive.results.entries import Result, Standing, Statement

Table = Mapping[str, Any]
_MODEL_KEYS = ("called", "given")
_VARIANT_KEYS = ("given", "statement", "written", "standing", "note")
_ENTRY_KEYS = ("title", "called", "model", *_VARIANT_KEYS, "variants")
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_SIGNS = ("=", "<", ">", r"\le", r"\leq", r"\ge", r"\geq", r"\propto")
_BRACKET_OR_SIGN = re.compile(r"\\[A-Za-z]+|[=<>(){}\[\]]")


class EntryError(ValueError):
    """The message names the entry and what is wrong in it."""


@cache
def library() -> Mapping[str, Result]:
    """The built-in results by name, subject after subject."""
    import tomllib

    results: list[Result] = []
    for path in sorted(Path(__file__).with_name("subjects").glob("*.toml")):
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        results += results_in(table, table["subject"])
    return MappingProxyType({result.name: result for result in results})


def results_in(table: Table, subject: str) -> tuple[Result, ...]:
    """Those under `results`, which may share the `models`. Raises `EntryError`."""
    models = _table(table.get("models", {}), "models")
    entries = _table(table.get("results", {}), "results")
    return tuple(_result(name, entry, models, subject) for name, entry in entries.items())


def _result(name: str, entry: object, models: Table, subject: str) -> Result:
    place = f"results.{name}"
    if not _NAME.fullmatch(name):
        raise EntryError(f"{place}: a name is lower-case words with hyphens, such as kalman-gain")
    table = _table(entry, place, _ENTRY_KEYS)
    called, given = _texts(table, "called", place), _texts(table, "given", place)
    if model_name := _text(table, "model", place):
        if model_name not in models:
            raise EntryError(f"{place}: there is no [models.{model_name}] in this file")
        model = _table(models[model_name], model_place := f"models.{model_name}", _MODEL_KEYS)
        called, given = called + _texts(model, "called", model_place), _texts(model, "given", model_place) + given
    statement = _statement(table, given, None, place)
    variants = table.get("variants", [])
    if not isinstance(variants, list):
        raise EntryError(f"{place}: variants must be a list")
    title = _text(table, "title", place) or name.replace("-", " ").capitalize()
    return Result(
        name,
        title,
        subject,
        tuple(dict.fromkeys(phrase.lower() for phrase in called or (title,))),
        statement,
        tuple(_variant(found, statement, f"{place}, variant {count}") for count, found in enumerate(variants, 1)),
    )


def _variant(variant: object, main: Statement, place: str) -> Statement:
    table = _table({"statement": variant} if isinstance(variant, str) else variant, place, _VARIANT_KEYS)
    given = main.given + _texts(table, "given", place)
    while "reset" in given:
        given = given[given.index("reset") + 1 :]
    return _statement(table, given, main, place)


def _statement(table: Table, given: tuple[str, ...], main: Statement | None, place: str) -> Statement:
    """A variant takes from the `main` statement the quantity and the names that it leaves out."""
    quantity, sign, value = _sides(_text(table, "statement", place))
    quantity = quantity or (main.quantity if main else "")
    if not (quantity and value):
        raise EntryError(f"{place}: it needs a statement, of the form 'quantity = value'")
    written = _texts(table, "written", place) if "written" in table or not main else main.written
    usual = Standing.CONVENTION if main and main.standing is Standing.CONVENTION else Standing.PROVED
    standing = _text(table, "standing", place) or usual
    if standing not in tuple(Standing):
        raise EntryError(f"{place}: standing is one of {', '.join(Standing)}")
    return Statement(given, quantity, sign, value, written, Standing(standing), _text(table, "note", place))


def _sides(latex: str) -> tuple[str, str, str]:
    """Split at the last sign outside all brackets, since a constraint on the left has a sign of its own."""
    depth = 0
    for found in reversed(list(_BRACKET_OR_SIGN.finditer(latex))):
        depth += (found[0] in ")}]") - (found[0] in "({[")
        if depth == 0 and found[0] in _SIGNS:
            return latex[: found.start()].strip(), found[0], latex[found.end() :].strip()
    return latex, "", ""


def _table(value: object, place: str, keys: tuple[str, ...] = ()) -> Table:
    if not isinstance(value, dict):
        raise EntryError(f"{place} must be a table")
    for key in value if keys else ():
        if key not in keys:
            raise EntryError(f"{place}: unknown field {key!r}; the fields are {', '.join(keys)}")
    return value


def _text(table: Table, key: str, place: str) -> str:
    if not isinstance(table.get(key, ""), str):
        raise EntryError(f"{place}: {key} must be a string")
    return "".join(_texts(table, key, place))


def _texts(table: Table, key: str, place: str) -> tuple[str, ...]:
    value = table.get(key, [])
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise EntryError(f"{place}: {key} must be a string or a list of strings")
    # In double quotes TOML reads \beta, \frac and \theta as control characters, without complaint.
    if not all(text.isprintable() for text in texts):
        raise EntryError(f"{place}: {key} holds a control character; write LaTeX on one line, in 'single quotes'")
    return tuple(texts)
