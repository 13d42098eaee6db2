"""The commands that define macros and environments. Each reader takes one definition from a stream."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from derive.documents.macros import OPTIONAL, REQUIRED, STAR, Definitions, Macro, Parameter, placeless
from derive.documents.model import Token
from derive.documents.stream import PARAGRAPH, Stream, lex, spelling
from derive.documents.vocabulary import MATHS_ENVIRONMENTS, commands

Definer = Callable[[Stream, Definitions], None]

# In an environment's definition, `\align` and `\endalign` may stand for its `\begin` and `\end`.
_BARE_EDGES = {f"\\{name}": f"\\begin{{{name}}}" for name in MATHS_ENVIRONMENTS} | {
    f"\\end{name}": f"\\end{{{name}}}" for name in MATHS_ENVIRONMENTS
}
_BRACKETS = {"o": ("[", "]"), "g": ("{", "}")}


def _name(stream: Stream) -> str:
    stream.take("*")
    return spelling(stream.argument() or ())


def _body(stream: Stream) -> tuple[Token, ...]:
    return tuple(stream.argument() or ())


def _counted_parameters(stream: Stream) -> tuple[Parameter, ...]:
    """Read `[count][default]`."""
    digit = spelling(stream.between() or ())
    count = int(digit) if digit in tuple("123456789") else 0
    default = stream.between()
    if default is None or not count:
        return (REQUIRED,) * count
    return (OPTIONAL._replace(default=placeless(default)),) + (REQUIRED,) * (count - 1)


def _specified_parameters(stream: Stream) -> tuple[Parameter, ...] | None:
    """Read an xparse specification such as `{s O{2} m}`; None if it has a type that is not known here."""
    specification = Stream.of(_body(stream))
    parameters: list[Parameter] = []
    while token := specification.next():
        letter = token.text
        if letter == "m":
            parameters.append(REQUIRED)
        elif letter in ("s", "t"):
            parameters.append(STAR if letter == "s" else Parameter("flag", spelling(_body(specification))))
        elif letter == "e":
            parameters += [Parameter("script", mark.text) for mark in _body(specification)]
        elif letter.lower() in ("o", "g", "d", "r"):
            opener, closer = _BRACKETS.get(letter.lower()) or [spelling(_body(specification)) for _ in range(2)]
            parameter = Parameter("optional", opener, closer)
            if letter.isupper():
                parameter = parameter._replace(default=placeless(_body(specification)))
            parameters.append(parameter)
        elif letter not in ("+", "!"):
            return None
    return tuple(parameters)


ParameterReader = Callable[[Stream], tuple[Parameter, ...] | None]


def _command(read: ParameterReader, replaces: bool, stream: Stream, definitions: Definitions) -> None:
    stream.overlay()
    name, parameters, body = _name(stream), read(stream), _body(stream)
    if parameters is not None and (replaces or name not in definitions.authored):
        definitions.define(name, Macro(body, parameters))


def _environment(read: ParameterReader, stream: Stream, definitions: Definitions) -> None:
    stream.overlay()
    name, parameters, opening, closing = _name(stream), read(stream), _body(stream), _body(stream)
    if parameters is not None:
        _define_environment(definitions, name, parameters, opening, closing)


def _environ(stream: Stream, definitions: Definitions) -> None:
    """`\\NewEnviron{name}{before \\BODY after}`."""
    name, parameters, body = _name(stream), _counted_parameters(stream), _body(stream)
    texts = [token.text for token in body]
    if "\\BODY" in texts:
        middle = texts.index("\\BODY")
        _define_environment(definitions, name, parameters, body[:middle], body[middle + 1 :])


def _define_environment(
    definitions: Definitions,
    name: str,
    parameters: tuple[Parameter, ...],
    opening: Sequence[Token],
    closing: Sequence[Token],
) -> None:
    if any(token.text in ("\\verbatim", "\\comment") for token in opening):
        definitions.unread.add(name)
    for edge, body, taken in (("begin", opening, parameters), ("end", closing, ())):
        tokens = tuple(token._replace(text=_BARE_EDGES.get(token.text, token.text)) for token in body)
        definitions.define(f"\\{edge}{{{name}}}", Macro(tokens, taken))


def _def(stream: Stream, definitions: Definitions) -> None:
    """`\\def\\name#1,#2{body}`. A parameter ends at the first token of its delimiter."""
    name = _name(stream)
    parameters: list[Parameter] = []
    while len(parameters) < 30 and stream.peek() not in ("{", "}", ""):
        text = stream.pending.pop().text
        if text == "#":
            if stream.peek() != "{":
                stream.next()
                parameters.append(REQUIRED)
        elif parameters and parameters[-1] == REQUIRED:
            parameters[-1] = Parameter("delimited", closer=text)
        else:
            parameters.append(Parameter("literal", text))
    if (body := stream.between("{", "}")) is not None:
        definitions.define(name, Macro(tuple(body), tuple(parameters)))


def _let(stream: Stream, definitions: Definitions) -> None:
    name = _name(stream)
    stream.take("=")
    meaning = stream.argument() if stream.peek() != "$" else [stream.pending.pop()]
    if not meaning:
        return
    text = meaning[0].text
    if text in definitions.switches:
        definitions.switches[name] = definitions.switches[text]
    elif text in ("\\relax", "\\undefined", "\\@undefined"):
        if name in definitions.authored:
            definitions.authored.remove(name)
            del definitions.macros[name]
    else:
        definitions.define(name, definitions.macros.get(text, Macro((meaning[0],), final=True)))


def _wrapped(command: str, stream: Stream, definitions: Definitions) -> None:
    """A macro for its body as the argument of `command`."""
    name, body = _name(stream), _body(stream)
    definitions.define(name, Macro((*lex(command + "{"), *body, *lex("}"))))


def _paired_delimiter(form: str, stream: Stream, definitions: Definitions) -> None:
    """The three forms of mathtools. The star and the size change only the look, so both are dropped."""
    name = _name(stream)
    parameters = _counted_parameters(stream) if form else (REQUIRED,)
    before = _body(stream) if form == "XPP" else ()
    left, right = _body(stream) or lex("."), _body(stream) or lex(".")
    after = _body(stream) if form == "XPP" else ()
    inside = _body(stream) if form else lex("#1")
    body = [*before, *lex("\\left"), *left, *inside, *lex("\\right"), *right, *after]
    for index in range(1, len(body)):
        if body[index - 1].text == "#" and body[index].text in tuple("1234567"):
            body[index] = body[index]._replace(text=str(int(body[index].text) + 2))
    definitions.define(name, Macro(tuple(body), (STAR, OPTIONAL, *parameters)))


def _switch(stream: Stream, definitions: Definitions) -> None:
    """`\\newif\\ifname`, which also defines `\\nametrue` and `\\namefalse`."""
    name = _name(stream)
    if name.startswith("\\if"):
        definitions.switches[name] = False
        for value in ("true", "false"):
            definitions.define(f"\\{name[3:]}{value}", Macro(tuple(lex(f"\\let{name}\\if{value}"))))


def define_all(latex: str, definitions: Definitions) -> None:
    """Carry out the definitions in a text that holds nothing else."""
    stream = Stream(latex)
    while token := stream.next():
        if token.text != PARAGRAPH:
            DEFINERS[token.text](stream, definitions)


def _unread_environment(stream: Stream, definitions: Definitions) -> None:
    definitions.unread.add(_name(stream))


DEFINERS: dict[str, Definer] = {
    name: definer
    for names, definer in (
        (
            "newcommand renewcommand DeclareRobustCommand newrobustcmd renewrobustcmd",
            partial(_command, _counted_parameters, True),
        ),
        ("providecommand", partial(_command, _counted_parameters, False)),
        (
            "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand NewExpandableDocumentCommand",
            partial(_command, _specified_parameters, True),
        ),
        ("ProvideDocumentCommand", partial(_command, _specified_parameters, False)),
        ("newenvironment renewenvironment", partial(_environment, _counted_parameters)),
        ("NewDocumentEnvironment RenewDocumentEnvironment", partial(_environment, _specified_parameters)),
        ("NewEnviron RenewEnviron", _environ),
        ("def gdef edef xdef", _def),
        ("let LetLtxMacro NewCommandCopy RenewCommandCopy", _let),
        ("DeclareMathOperator", partial(_wrapped, "\\operatorname")),
        ("bmdefine DeclareBoldMathCommand", partial(_wrapped, "\\boldsymbol")),
        ("DeclarePairedDelimiter", partial(_paired_delimiter, "")),
        ("DeclarePairedDelimiterX", partial(_paired_delimiter, "X")),
        ("DeclarePairedDelimiterXPP", partial(_paired_delimiter, "XPP")),
        ("newif", _switch),
        ("lstnewenvironment DefineVerbatimEnvironment excludecomment", _unread_environment),
    )
    for name in commands(names)
}
