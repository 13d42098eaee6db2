"""Commands that choose between pieces of text: conditionals, and Beamer's overlays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from derive.documents.macros import NO_VALUE, TRUE, Definitions
from derive.documents.model import Token
from derive.documents.stream import Stream, spelling
from derive.documents.vocabulary import commands

# A chooser takes its command's arguments from the stream, and returns the tokens to read instead.
Chooser = Callable[[Stream, Definitions], Sequence[Token]]
Test = Callable[[Stream, Definitions], bool]


def _argument(stream: Stream) -> list[Token]:
    return stream.argument() or []


def _is_defined(stream: Stream, definitions: Definitions) -> bool:
    return spelling(_argument(stream)) in definitions.authored


def _is_undefined_name(stream: Stream, definitions: Definitions) -> bool:
    return "\\" + spelling(_argument(stream)) not in definitions.authored


def _is_absent(stream: Stream, definitions: Definitions) -> bool:
    return spelling(_argument(stream)) == NO_VALUE.text


def _is_present(stream: Stream, definitions: Definitions) -> bool:
    return not _is_absent(stream, definitions)


def _is_set(stream: Stream, definitions: Definitions) -> bool:
    return spelling(_argument(stream)) == TRUE.text


def _is_blank(stream: Stream, definitions: Definitions) -> bool:
    return not _argument(stream)


def _are_equal(stream: Stream, definitions: Definitions) -> bool:
    return spelling(_argument(stream)) == spelling(_argument(stream))


def _ifthen_test(stream: Stream, definitions: Definitions) -> bool:
    """The first argument of `\\ifthenelse`. A test that is not known here holds."""
    test = Stream.of(_argument(stream))
    negated = test.take("\\not") or test.take("\\NOT")
    if test.take("\\equal"):
        return _are_equal(test, definitions) != negated
    if test.take("\\isempty"):
        return _is_blank(test, definitions) != negated
    if test.take("\\isundefined"):
        return _is_defined(test, definitions) == negated
    return True


def _branch(test: Test, branches: str, stream: Stream, definitions: Definitions) -> Sequence[Token]:
    wanted = "T" if test(stream, definitions) else "F"
    return {branch: _argument(stream) for branch in branches}.get(wanted, ())


def _pick(index: int, count: int, stream: Stream, definitions: Definitions) -> Sequence[Token]:
    stream.overlay()
    return [_argument(stream) for _ in range(count)][index]


def _reveal(stream: Stream, definitions: Definitions) -> Sequence[Token]:
    stream.overlay()
    return stream.between("{", "}") or ()


def _only(stream: Stream, definitions: Definitions) -> Sequence[Token]:
    """Of `\\only<1>{a}\\only<2>{b}`, which never stand on one slide, the last is read."""
    slides = stream.overlay() or "-"
    shown = _argument(stream)
    replaced = not slides.endswith("-") and stream.peek() == "\\only"
    return () if replaced else shown


def _if_starred(stream: Stream, definitions: Definitions) -> Sequence[Token]:
    starred, plain = _argument(stream), _argument(stream)
    return starred if stream.take("*") else plain


def _nothing(stream: Stream, definitions: Definitions) -> Sequence[Token]:
    return ()


CHOOSERS: dict[str, Chooser] = {
    "\\ifthenelse": partial(_branch, _ifthen_test, "TF"),
    "\\@ifundefined": partial(_branch, _is_undefined_name, "TF"),
    "\\@ifstar": _if_starred,
    "\\ifdef": partial(_branch, _is_defined, "TF"),
    "\\ifundef": partial(_branch, _is_defined, "FT"),
    "\\ifstrequal": partial(_branch, _are_equal, "TF"),
    "\\mathchoice": partial(_pick, 0, 4),
    "\\texorpdfstring": partial(_pick, 0, 2),
    "\\alt": partial(_pick, 0, 2),
    "\\temporal": partial(_pick, 1, 3),
    **dict.fromkeys(commands("ifblank ifstrempty"), partial(_branch, _is_blank, "TF")),
    **dict.fromkeys(commands("uncover visible invisible onslide alert action structure"), _reveal),
    **dict.fromkeys(commands("pause xspace relax protect global long delimsize makeatletter makeatother"), _nothing),
    **{
        f"\\If{name}{branches}": partial(_branch, test, branches)
        for name, test in (("NoValue", _is_absent), ("Value", _is_present), ("Boolean", _is_set), ("Blank", _is_blank))
        for branches in ("TF", "T", "F")
    },
}
# In prose, every slide's text is read; in a formula, they would run together.
MATHS_CHOOSERS: dict[str, Chooser] = {**CHOOSERS, "\\only": _only, "\\ensuremath": partial(_pick, 0, 1)}
PROSE_CHOOSERS: dict[str, Chooser] = {**CHOOSERS, "\\only": _reveal}


def opens_conditional(text: str, stream: Stream) -> bool:
    """Whether a token just taken is one of TeX's own conditionals, which end with `\\fi`."""
    if not text.startswith("\\if") or text == "\\iff" or text in CHOOSERS:
        return False
    return text in ("\\iffalse", "\\iftrue", "\\ifmmode") or stream.peek() != "{"


def decide(text: str, stream: Stream, definitions: Definitions, maths: bool) -> bool | None:
    """Take the test of a conditional and give its value, or None if only TeX could tell."""
    if text == "\\ifmmode":
        return maths
    if text == "\\ifdefined":
        return _is_defined(stream, definitions)
    if text in ("\\ifx", "\\if"):
        first, second = (_meaning(stream.next(), definitions) for _ in range(2))
        return first == second
    return definitions.switches.get(text)


def _meaning(token: Token | None, definitions: Definitions) -> str | None:
    if token is None or token.text in ("\\relax", "\\\\"):
        return token and token.text
    if token.text in definitions.authored:
        return spelling(definitions.macros[token.text].body)
    if token.text in ("\\empty", "\\@empty"):
        return ""
    return None if token.text.startswith("\\") else token.text


def skip_branch(stream: Stream) -> str | None:
    """Pass a branch that is not taken, and give the `\\else` or `\\fi` that ends it. Without one, pass nothing."""
    passed: list[Token] = []
    directives = len(stream.directives)
    depth, limit = 0, stream.lookahead
    while len(passed) < limit and (token := stream.next()):
        if not depth and token.text in ("\\else", "\\fi"):
            while len(stream.directives) > directives:
                stream.directives.pop()
            return token.text
        declared = bool(passed) and passed[-1].text == "\\newif"
        depth += (not declared and opens_conditional(token.text, stream)) - (token.text == "\\fi")
        passed.append(token)
    stream.retreat(passed)
    return None
