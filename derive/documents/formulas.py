"""From the tokens that an author wrote to the tokens of a formula."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.documents import limits
from derive.documents.expansion import Expander
from derive.documents.model import Formula, Source, Token
from derive.documents.stream import PARAGRAPH, Stream
from derive.documents.symbols import plain_symbols
from derive.documents.vocabulary import ARGUMENT_COUNTS, BLOCK_OPENERS, LAYOUT_OPENERS, commands

_TAKE_OVERLAYS = commands("color textcolor textbf textit emph")
_TAKE_MORE = _TAKE_OVERLAYS | LAYOUT_OPENERS


def maths_tokens(stream: Stream, expander: Expander) -> Iterator[Token]:
    """The expanded tokens of a stream, for as long as the caller takes them to be one formula."""
    owed = 0  # arguments that a command before is still waiting for
    owed_outside: list[int] = []
    while token := expander.next(stream, True, owed > 0):
        text = token.text
        if text == "{":
            owed_outside.append(max(owed - 1, 0))
            owed = 0
        elif text == "}":
            owed = owed_outside.pop() if owed_outside else 0
        elif len(text) == 1:
            owed = owed and owed - 1
        else:
            owed = ARGUMENT_COUNTS.get(text, owed and owed - 1)
            if text in LAYOUT_OPENERS:
                drop_layout(stream)
            elif text in _TAKE_OVERLAYS:
                stream.overlay()
        yield token


def equations(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """The equations of a `math` directive, which empty lines part. One within a group or an environment does not."""
    equation: list[Token] = []
    depth = 0
    for token in tokens:
        text = token.text
        depth += (text == "{" or text.startswith("\\begin{")) - (text == "}" or text.startswith("\\end{"))
        if text != PARAGRAPH:
            equation.append(token)
        elif depth <= 0 and equation:
            yield equation
            equation = []
    if equation:
        yield equation


def drop_layout(stream: Stream) -> None:
    """Take the arguments of an environment such as `alignat`."""
    stream.between()
    stream.between("{", "}")


def make_formula(
    source: Source, tokens: Sequence[Token], display: bool, start: int, end: int, problem: str | None
) -> Formula:
    """A formula from expanded tokens. One that is beyond a limit has no tokens, and says why."""
    problem = problem or _excess(tokens)
    kept = [] if problem else plain_symbols([token for token in tokens if token.text != PARAGRAPH])
    return Formula(source, tuple(kept), display or _is_set_as_block(kept), start, end, problem)


def _is_set_as_block(tokens: Sequence[Token]) -> bool:
    """Notebooks put `\\begin{align}` between single dollars, and Sphinx pages in a role. It is a display still."""
    return bool(tokens) and tokens[0].text in BLOCK_OPENERS


def expand_formula(
    source: Source, written: Sequence[Token], expander: Expander, display: bool, start: int, end: int
) -> Formula:
    """A formula whose extent is already known. It draws on the expander's present budget."""
    texts = {token.text for token in written}
    if (expander.leaves_alone(texts) and _TAKE_MORE.isdisjoint(texts)) or _excess(written):
        return make_formula(source, written, display, start, end, None)
    with expander.group():
        tokens = list(maths_tokens(Stream.of(written), expander))
    problem, expander.problem = expander.problem, None
    return make_formula(source, tokens, display, start, end, problem)


def _excess(tokens: Sequence[Token]) -> str | None:
    if len(tokens) > limits.FORMULA_TOKENS:
        return f"the formula is longer than the limit of {limits.FORMULA_TOKENS:,} tokens"
    if [token.text for token in tokens].count("{") > limits.BRACE_DEPTH:
        depth = 0
        for token in tokens:
            depth += (token.text == "{") - (token.text == "}")
            if depth > limits.BRACE_DEPTH:
                return f"braces are nested deeper than the limit of {limits.BRACE_DEPTH}"
    return None
