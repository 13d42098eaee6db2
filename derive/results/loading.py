"""TOML tables to results. The built-in subjects and a course's `derive.toml` are written in the same way."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from derive.results.entries import Result, Roles, Standing, Statement
from derive.results.topics import asked

Table = Mapping[str, Any]
_MODEL_KEYS = ("called", "given", "roles")
_VARIANT_KEYS = ("given", "statement", "written", "standing", "note", "roles", "only", "unless", "wanted", "strict")
_ENTRY_KEYS = ("title", "called", "model", "question", *_VARIANT_KEYS, "variants")
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_SIGNS = ("=", "<", ">", r"\le", r"\leq", r"\ge", r"\geq", r"\propto", r"\approx")
_CONTROL = re.compile(r"[\0-\x1f]")
_STANDINGS = frozenset(Standing)
_BLANK = Statement((), "", "", "")
_BRACKET_OR_SIGN = re.compile(r"\\[A-Za-z]+|[=<>(){}\[\]]")


class EntryError(ValueError):
    """The message names the entry and what is wrong in it."""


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
    called, start, section = _texts(table, "called", place), _BLANK, None
    if reference := _text(table, "question", place):
        if not (question := asked(reference)):
            raise EntryError(f"{place}: the built-in topics have no question {reference}")
        start, section = replace(start, given=question.given, quantity=question.quantity), question.section
    if model_name := _text(table, "model", place):
        if model_name not in models:
            raise EntryError(f"{place}: there is no [models.{model_name}] in this file")
        model = _table(models[model_name], model_place := f"models.{model_name}", _MODEL_KEYS)
        given, roles = _model(model, start, model_place)
        called, start = called + _texts(model, "called", model_place), replace(start, given=given, roles=roles)
    statement = _statement(table, start, place)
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
        section,
    )


def _variant(variant: object, main: Statement, place: str) -> Statement:
    table = _table({"statement": variant} if isinstance(variant, str) else variant, place, _VARIANT_KEYS)
    return _statement(table, main, place)


def _model(table: Table, start: Statement, place: str) -> tuple[tuple[str, ...], Roles]:
    """The table's directives and roles after those that it inherits. A `reset` drops the latter."""
    given, roles = start.given + _texts(table, "given", place), dict(start.roles)
    while "reset" in given:
        given, roles = given[given.index("reset") + 1 :], {}
    own = _table(table.get("roles", {}), f"{place}: roles")
    roles |= {letter: _texts(own, letter, f"{place}: roles") for letter in own}
    return given, tuple(roles.items())


def _statement(table: Table, start: Statement, place: str) -> Statement:
    """What the table leaves out is taken from `start`, as a variant takes the quantity from the main statement."""
    quantity, sign, value = _sides(_text(table, "statement", place))
    if not ((quantity or start.quantity) and value):
        raise EntryError(f"{place}: it needs a statement, of the form 'quantity = value'")
    usual = (
        start.standing
        if not start.standing.is_judged
        else Standing.CONVENTION
        if sign == r"\approx"
        else Standing.PROVED
    )
    standing, strict = _text(table, "standing", place) or usual, table.get("strict", start.strict)
    if standing not in _STANDINGS:
        raise EntryError(f"{place}: standing is one of {', '.join(Standing)}")
    if not isinstance(strict, bool):
        raise EntryError(f"{place}: strict is true or false")
    written = start.written if not quantity else ()  # the names of one quantity are not those of another
    given, roles = _model(table, start, place)
    return Statement(
        given=given,
        quantity=quantity or start.quantity,
        sign=sign,
        value=value,
        written=_texts(table, "written", place) if "written" in table else written,
        standing=Standing(standing),
        note=_text(table, "note", place),
        roles=roles,
        only=_texts(table, "only", place),
        unless=_texts(table, "unless", place),
        wanted=_texts(table, "wanted", place),
        strict=strict,
    )


def _sides(latex: str) -> tuple[str, str, str]:
    """Split at the last sign outside all brackets, since a constraint on the left has a sign of its own."""
    depth = 0
    for found in reversed(list(_BRACKET_OR_SIGN.finditer(latex))):
        depth += (found[0] in (")", "}", "]", r"\end")) - (found[0] in ("(", "{", "[", r"\begin"))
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
    if not isinstance(text := table.get(key, ""), str):
        raise EntryError(f"{place}: {key} must be a string")
    # In double quotes TOML reads \beta, \frac and \theta as control characters, without complaint.
    if _CONTROL.search(text):
        raise EntryError(f"{place}: {key} holds a control character; write LaTeX on one line, in 'single quotes'")
    return text


def _texts(table: Table, key: str, place: str) -> tuple[str, ...]:
    if key not in table:
        return ()
    texts = table[key] if isinstance(table[key], list) else [table[key]]
    if not all(isinstance(text, str) for text in texts):
        raise EntryError(f"{place}: {key} must be a string or a list of strings")
    _text({key: "".join(texts)}, key, place)
    return tuple(texts)
