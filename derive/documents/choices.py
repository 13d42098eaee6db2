"""Commands that choose among their arguments: those of LaTeX, ifthen, etoolbox and xparse."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from derive.documents.conditionals import UNDECIDED, Engine, compare, decide, number
from derive.documents.loops import unrolled
from derive.documents.macros import NO_VALUE, TRUE, grouped, split
from derive.documents.model import Token
from derive.documents.stream import Stream, spelling
from derive.documents.vocabulary import commands


class Choice(NamedTuple):
    taken: Sequence[Token]  # to be read instead of the call; a token with no place gets that of the call
    dropped: Sequence[Token] = ()


Chooser = Callable[[Stream, Engine], Choice]
Test = Callable[[Stream, Engine], bool | None]


def _argument(stream: Stream) -> list[Token]:
    return stream.argument() or []


def _expanded(stream: Stream, engine: Engine) -> str:
    return spelling(engine.expand_fully(_argument(stream)))


def _is_defined(stream: Stream, engine: Engine) -> bool:
    return engine.definitions.is_defined(spelling(_argument(stream)))


def _is_defined_name(stream: Stream, engine: Engine) -> bool:
    return engine.definitions.is_defined("\\" + _expanded(stream, engine))


def _is(mark: Token, stream: Stream, engine: Engine) -> bool:
    return spelling(_argument(stream)) == mark.text


def _is_blank(stream: Stream, engine: Engine) -> bool:
    return not _argument(stream)


def _is_empty_macro(stream: Stream, engine: Engine) -> bool:
    return not _expanded(stream, engine)


def _are_equal(stream: Stream, engine: Engine) -> bool:
    return spelling(_argument(stream)) == spelling(_argument(stream))


def _expand_alike(stream: Stream, engine: Engine) -> bool:
    return _expanded(stream, engine) == _expanded(stream, engine)


def _switch(prefix: str, stream: Stream, engine: Engine) -> bool | None:
    macro = engine.definitions.macros.get(prefix + _expanded(stream, engine))
    return decide(macro.body[0].text, Stream(""), engine, False) if macro and macro.final else None


def _numbers(sign: str, stream: Stream, engine: Engine) -> bool | None:
    left = _argument(stream)
    middle = [Token(sign, 0, 0)] if sign else _argument(stream)
    test = Stream.of([*left, *middle, *_argument(stream)])
    value = compare(test, engine)
    return None if test.peek() else value


def _is_loaded(stream: Stream, engine: Engine) -> bool | None:
    return spelling(_argument(stream)) in engine.definitions.packages or None  # another package may load it


def _is_odd(stream: Stream, engine: Engine) -> bool | None:
    value = number(Stream.of(_argument(stream)), engine)
    return None if value is None else value % 2 == 1


_IFTHEN_TESTS: dict[str, Test] = {
    "\\equal": _expand_alike,
    "\\isempty": _is_blank,
    "\\isundefined": lambda stream, engine: not _is_defined(stream, engine),
    "\\boolean": partial(_switch, "\\if"),
    "\\isodd": _is_odd,
}


def _ifthen_test(stream: Stream, engine: Engine) -> bool | None:
    """The first argument of `\\ifthenelse`, whose `\\and` and `\\or` have no precedence."""
    test = Stream.of(_argument(stream))
    value, joint = True, "\\and"
    while joint in ("\\and", "\\or"):
        negated = test.take("\\not") or test.take("\\NOT")
        name = test.peek()
        term = _IFTHEN_TESTS[name](test, engine) if name in _IFTHEN_TESTS and test.take(name) else compare(test, engine)
        if term is None:
            return None
        value = (value and term != negated) if joint == "\\and" else (value or term != negated)
        joint = test.peek().lower()
        test.next()
    return None if joint else value


def either(value: bool | None, if_true: Sequence[Token], if_false: Sequence[Token]) -> Choice:
    """One of two branches, or both within a conditional that is never decided."""
    if value is None:
        opener, middle, closer = (Token(text, 0, 0, True) for text in (UNDECIDED, "\\else", "\\fi"))
        return Choice([opener, *if_true, middle, *if_false, closer])
    return Choice(if_true, if_false) if value else Choice(if_false, if_true)


def _branch(test: Test, branches: str, stream: Stream, engine: Engine) -> Choice:
    value = test(stream, engine)
    written = {branch: _argument(stream) for branch in branches}
    return either(value, written.get("T", ()), written.get("F", ()))


def _pick(index: int, count: int, stream: Stream, engine: Engine) -> Choice:
    return Choice([_argument(stream) for _ in range(count)][index])


def _if_starred(stream: Stream, engine: Engine) -> Choice:
    starred, plain = _argument(stream), _argument(stream)
    return Choice(starred if stream.take("*") else plain)


def _if_next(stream: Stream, engine: Engine) -> Choice:
    wanted, found, otherwise = (_argument(stream) for _ in range(3))
    return Choice(found if stream.peek() == spelling(wanted).replace("\\bgroup", "{") else otherwise)


def _each(pieces: list[list[Token]], command: Sequence[Token]) -> Choice:
    return Choice([token for piece in pieces if piece for token in (*command, *grouped(piece))])


def _process_list(stream: Stream, engine: Engine) -> Choice:
    groups = Stream.of(_argument(stream))
    return _each(list(iter(groups.argument, None)), _argument(stream))


def _for_each_value(stream: Stream, engine: Engine) -> Choice:
    command = _argument(stream)
    return _each(split(_argument(stream), ","), command)


def _unwrapped(stream: Stream, engine: Engine) -> Choice:
    """For a command whose braces make no group, so that what is defined in them lasts."""
    stream.overlay()
    return Choice(stream.between("{", "}") or ())


def _nothing(stream: Stream, engine: Engine) -> Choice:
    return Choice(())


# Each test, and the order in which its command takes the true and the false branch.
_TESTS: dict[str, tuple[Test, str]] = {
    "ifthenelse": (_ifthen_test, "TF"),
    "ifdef": (_is_defined, "TF"),
    "ifundef": (_is_defined, "FT"),
    "ifcsdef": (_is_defined_name, "TF"),
    "ifcsundef @ifundefined": (_is_defined_name, "FT"),
    "ifstrequal": (_are_equal, "TF"),
    "ifdefstring ifdefequal IfStrEq": (_expand_alike, "TF"),
    "ifblank ifstrempty @ifmtarg": (_is_blank, "TF"),
    "notblank": (_is_blank, "FT"),
    "ifdefempty ifdefvoid": (_is_empty_macro, "TF"),
    "ifbool": (partial(_switch, "\\if"), "TF"),
    "notbool": (partial(_switch, "\\if"), "FT"),
    "iftoggle": (partial(_switch, "\\if@toggle"), "TF"),
    "nottoggle": (partial(_switch, "\\if@toggle"), "FT"),
    "ifnumcomp": (partial(_numbers, ""), "TF"),
    "ifnumequal": (partial(_numbers, "="), "TF"),
    "ifnumgreater": (partial(_numbers, ">"), "TF"),
    "ifnumless": (partial(_numbers, "<"), "TF"),
    "ifnumodd": (_is_odd, "TF"),
    "@ifpackageloaded @ifclassloaded IfPackageLoadedTF IfClassLoadedTF": (_is_loaded, "TF"),
    **{
        f"If{name}{branches}": (test, branches.translate(str.maketrans("TF", order)))
        for name, test, order in (
            ("NoValue", partial(_is, NO_VALUE), "TF"),
            ("Value", partial(_is, NO_VALUE), "FT"),
            ("Boolean", partial(_is, TRUE), "TF"),
            ("Blank", _is_blank, "TF"),
        )
        for branches in ("TF", "T", "F")
    },
}

CHOOSERS: dict[str, Chooser] = {
    **{name: partial(_branch, *test) for names, test in _TESTS.items() for name in commands(names)},
    "\\@ifstar": _if_starred,
    "\\@ifnextchar": _if_next,
    "\\ProcessList": _process_list,
    "\\forcsvlist": _for_each_value,
    "\\foreach": lambda stream, engine: Choice(unrolled(stream)),
    "\\mathchoice": partial(_pick, 0, 4),
    **dict.fromkeys(commands("texorpdfstring @firstoftwo"), partial(_pick, 0, 2)),
    "\\@secondoftwo": partial(_pick, 1, 2),
    **dict.fromkeys(
        commands("AtBeginDocument AtEndPreamble AfterPreamble AtEndOfPackage mode detokenize alert action structure"),
        _unwrapped,
    ),
    **dict.fromkeys(
        commands("pause xspace relax protect long protected outer delimsize makeatletter makeatother"), _nothing
    ),
}
MATHS_CHOOSERS: dict[str, Chooser] = {**CHOOSERS, "\\ensuremath": partial(_pick, 0, 1)}
