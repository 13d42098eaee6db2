"""Macros: their parameters, their bodies, and how a call takes its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby
from typing import Literal, NamedTuple

from derive.documents.model import Token
from derive.documents.stream import Stream

# What xparse passes for an optional argument that is absent, and for a star.
NO_VALUE = Token("\\NoValue", 0, 0, True)
TRUE = Token("\\BooleanTrue", 0, 0, True)
FALSE = Token("\\BooleanFalse", 0, 0, True)

_DIGITS = {str(number): number for number in range(1, 10)}


class Split(NamedTuple):
    """xparse's `\\SplitArgument` and `\\SplitList`: the argument becomes one group for each of its pieces."""

    separator: str
    least: int = 0

    def apply(self, argument: Sequence[Token]) -> list[Token]:
        pieces = split(argument, self.separator)
        pieces += [[NO_VALUE]] * (self.least - len(pieces))
        return [token for piece in pieces for token in (Token("{", 0, 0, True), *piece, Token("}", 0, 0, True))]


class Parameter(NamedTuple):
    """How one argument is written."""

    kind: Literal["required", "optional", "flag", "script", "delimited", "literal", "before group", "verbatim"]
    opener: str = ""
    closer: str = ""
    default: tuple[Token, ...] = (NO_VALUE,)
    adjacent: bool = False  # after a space it is no argument
    split: Split | None = None

    def read(self, stream: Stream) -> Sequence[Token] | None:
        """Take the argument from the stream; None if it is required and missing."""
        apart = self.adjacent and stream.peek() and stream.pending[-1].spaced
        match self.kind:
            case "optional":
                written = None if apart else stream.between(self.opener, self.closer)
                return self.default if written is None else written
            case "flag":
                return (TRUE if not apart and stream.take(self.opener) else FALSE,)
            case "delimited":
                return stream.until(self.closer, self.opener or None)
            case "literal":
                return () if stream.take(self.opener) else None
            case "before group":
                written = stream.until("{")
                if written is not None:
                    stream.push([Token("{", stream.reached - 1, stream.reached)])
                return written
            case "verbatim":
                fence = stream.peek()
                return None if stream.between(fence, "}" if fence == "{" else fence) is None else ()
        return stream.argument()


REQUIRED = Parameter("required")
OPTIONAL = Parameter("optional", "[", "]")
STAR = Parameter("flag", "*")


class Origin(Enum):
    """Who defined a macro."""

    CUSTOM = auto()  # nobody: it is what the command usually means, and TeX would find it undefined
    PACKAGE = auto()  # a package that the document loads
    AUTHOR = auto()


class Macro(NamedTuple):
    """A command that stands for other tokens."""

    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    final: bool = False  # `\let` to a standard command: the body is that command, whatever its name means later
    origin: Origin = Origin.AUTHOR

    @property
    def meaning(self) -> tuple[object, ...]:
        """What two macros share if `\\ifx` finds them equal."""
        return (*(token.text for token in self.body), self.final, *(p[:3] for p in self.parameters))

    def read_arguments(self, stream: Stream) -> list[Sequence[Token]] | None:
        """Take the arguments of a call. If one is missing, those before it are put back as groups."""
        arguments: list[Sequence[Token]] = []
        for scripts, parameters in groupby(self.parameters, lambda parameter: parameter.kind == "script"):
            if scripts:
                arguments += _scripts(list(parameters), stream)
                continue
            for parameter in parameters:
                argument = parameter.read(stream)
                if argument is None:
                    for written in reversed(arguments):
                        if written and written[0].end:
                            stream.retreat(grouped(written))
                    return None
                if parameter.split and NO_VALUE not in argument[:1]:
                    argument = parameter.split.apply(argument)
                if parameter.kind != "literal":
                    arguments.append(argument)
        return [_with_others(argument, arguments) for argument in arguments]

    def substitute(self, arguments: Sequence[Sequence[Token]], call: Token) -> list[Token]:
        """The body with its arguments in place. `call` gives the place of the tokens that the author did not write."""
        start, end = call.start, call.end
        result: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#" and (following := next(body, None)):
                number = _DIGITS.get(following.text, 0)
                if 0 < number <= len(arguments):
                    argument = placed(arguments[number - 1], start, end)
                    if argument:
                        argument[0] = argument[0]._replace(spaced=token.spaced)
                    result += argument
                    continue
                token = following
            result.append(Token(token.text, start, end, True, token.spaced))
        if result:
            result[0] = result[0]._replace(spaced=call.spaced)
        return result


def _scripts(parameters: list[Parameter], stream: Stream) -> list[Sequence[Token]]:
    """xparse's embellishments, which may be written in any order."""
    marks = [parameter.opener for parameter in parameters]
    written: dict[str, list[Token]] = {}
    while (mark := stream.peek()) in marks and mark not in written:
        stream.take(mark)
        written[mark] = stream.argument() or []
    return [written.get(parameter.opener, parameter.default) for parameter in parameters]


def _with_others(argument: Sequence[Token], arguments: list[Sequence[Token]]) -> Sequence[Token]:
    """A default may name other arguments, as in `O{#2} m`."""
    if isinstance(argument, tuple) and any(token.text == "#" for token in argument):
        return Macro(argument).substitute(arguments, NO_VALUE)
    return argument


def itself(name: str) -> Macro:
    """A macro that leaves its command as it is written, for one whose meaning is not known."""
    return Macro((Token(name, 0, 0, True),), final=True)


def split(tokens: Sequence[Token], separator: str) -> list[list[Token]]:
    """The pieces between the separators that stand outside all braces."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == separator and not depth:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def grouped(tokens: Sequence[Token]) -> list[Token]:
    """Some tokens inside braces that have the place of the first and the last."""
    first, last = tokens[0], tokens[-1]
    return [Token("{", first.start, first.end, True, first.spaced), *tokens, Token("}", last.start, last.end, True)]


def placed(tokens: Sequence[Token], start: int, end: int) -> list[Token]:
    """The tokens, with the place of a call for each that has none or that came from the start of the same call."""
    return [
        token
        if token.end and not (token.expanded and token.start == start)
        else Token(token.text, start, end, True, token.spaced)
        for token in tokens
    ]


def placeless(tokens: Sequence[Token]) -> tuple[Token, ...]:
    """Tokens that take the place of the call that uses them, as a default argument does."""
    return tuple(Token(token.text, 0, 0, True, token.spaced) for token in tokens)
