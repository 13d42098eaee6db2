"""Macros: their parameters, their bodies, and the table of those in force."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from derive.documents.model import Token
from derive.documents.stream import Stream
from derive.documents.vocabulary import PROGRAMMING, STRUCTURAL, UNREAD_ENVIRONMENTS

# What xparse passes for an optional argument that is absent, and for a star.
NO_VALUE = Token("\\NoValue", 0, 0, True)
TRUE = Token("\\BooleanTrue", 0, 0, True)
FALSE = Token("\\BooleanFalse", 0, 0, True)

_DIGITS = {str(number): number for number in range(1, 10)}


class Parameter(NamedTuple):
    """How one argument is written."""

    kind: Literal["required", "optional", "flag", "script", "delimited", "literal"]
    opener: str = ""
    closer: str = ""
    default: tuple[Token, ...] = (NO_VALUE,)

    def read(self, stream: Stream) -> Sequence[Token] | None:
        """Take the argument from the stream; None if it is required and missing."""
        match self.kind:
            case "required":
                return stream.argument()
            case "optional":
                written = stream.between(self.opener, self.closer)
                return self.default if written is None else written
            case "flag":
                return (TRUE if stream.take(self.opener) else FALSE,)
            case "script":
                return stream.argument() if stream.take(self.opener) else self.default
            case "delimited":
                return stream.until(self.closer)
            case "literal":
                return () if stream.take(self.opener) else None


REQUIRED = Parameter("required")
OPTIONAL = Parameter("optional", "[", "]")
STAR = Parameter("flag", "*")


class Macro(NamedTuple):
    """A command that stands for other tokens."""

    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    final: bool = False  # `\let` to a standard command: the body is that command, whatever its name means later

    def read_arguments(self, stream: Stream) -> list[Sequence[Token]] | None:
        """Take the arguments of a call. If one is missing, those before it are put back as groups."""
        arguments: list[Sequence[Token]] = []
        for parameter in self.parameters:
            argument = parameter.read(stream)
            if argument is None:
                for written in reversed(arguments):
                    if written and written[0] not in (NO_VALUE, TRUE, FALSE):
                        stream.retreat(grouped(written))
                return None
            if parameter.kind != "literal":
                arguments.append(argument)
        return arguments

    def substitute(self, arguments: Sequence[Sequence[Token]], call: Token) -> list[Token]:
        """The body with its arguments in place. `call` gives the place of the tokens that the author did not write."""
        start, end = call.start, call.end
        result: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#" and (following := next(body, None)):
                number = _DIGITS.get(following.text, 0)
                if 0 < number <= len(arguments):
                    argument = [
                        t if t.end else Token(t.text, start, end, True, t.spaced) for t in arguments[number - 1]
                    ]
                    if argument:
                        argument[0] = argument[0]._replace(spaced=token.spaced)
                    result += argument
                    continue
                token = following
            result.append(Token(token.text, start, end, True, token.spaced))
        if result:
            result[0] = result[0]._replace(spaced=call.spaced)
        return result


def grouped(tokens: Sequence[Token]) -> list[Token]:
    """Some tokens inside braces that have the place of the first and the last."""
    first, last = tokens[0], tokens[-1]
    return [Token("{", first.start, first.end, True, first.spaced), *tokens, Token("}", last.start, last.end, True)]


def placeless(tokens: Sequence[Token]) -> tuple[Token, ...]:
    """Tokens that take the place of the call that uses them, as a default argument does."""
    return tuple(Token(token.text, 0, 0, True, token.spaced) for token in tokens)


@dataclass
class Definitions:
    """All that a document has defined so far."""

    macros: dict[str, Macro] = field(default_factory=dict)
    authored: set[str] = field(default_factory=set)  # the names that are not built-in fallbacks
    switches: dict[str, bool] = field(default_factory=lambda: {"\\iftrue": True, "\\iffalse": False})
    unread: set[str] = field(default_factory=lambda: set(UNREAD_ENVIRONMENTS))

    def copy(self) -> Definitions:
        return Definitions(dict(self.macros), set(self.authored), dict(self.switches), set(self.unread))

    def update(self, other: Definitions) -> None:
        """Take over what the author defined in `other`."""
        self.macros |= {name: other.macros[name] for name in other.authored}
        self.authored |= other.authored
        self.switches |= other.switches
        self.unread |= other.unread

    def define(self, name: str, macro: Macro) -> None:
        """Define a macro, unless it restyles a structural command or does more than stand for tokens."""
        if name in STRUCTURAL or not name.startswith("\\") or any(self._is_program(t.text) for t in macro.body):
            return
        self.macros[name] = macro
        self.authored.add(name)

    def _is_program(self, text: str) -> bool:
        return text in PROGRAMMING or (
            len(text) > 2 and "@" in text and text not in self.macros and text != "\\@ifstar"
        )
