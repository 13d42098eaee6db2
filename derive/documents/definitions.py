"""The commands that define macros and environments. Each reader takes one definition from a stream."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from derive.documents.conditionals import Engine
from derive.documents.genres import genre_of_name, genre_of_title
from derive.documents.macros import OPTIONAL, REQUIRED, STAR, Macro, Parameter, itself, placeless
from derive.documents.model import COMPUTED, Token
from derive.documents.scope import Definitions
from derive.documents.stream import Stream, lex, spelling
from derive.documents.vocabulary import ENTER, LEAVE, MATHS_ENVIRONMENTS, Unread, commands
from derive.documents.xparse import BODY, specified_parameters

Definer = Callable[[Stream, Definitions], None]

# In an environment's definition, `\align` and `\endalign` may stand for its `\begin` and `\end`.
_BARE_EDGES = {f"\\{name}": f"\\begin{{{name}}}" for name in MATHS_ENVIRONMENTS} | {
    f"\\end{name}": f"\\end{{{name}}}" for name in MATHS_ENVIRONMENTS
}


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


ParameterReader = Callable[[Stream], tuple[Parameter, ...] | None]


def _command(read: ParameterReader, replaces: bool, stream: Stream, definitions: Definitions) -> None:
    stream.overlay()
    name, parameters, body = _name(stream), read(stream), _body(stream)
    if replaces or not definitions.is_defined(name):
        definitions.define(name, itself(name) if parameters is None else Macro(body, parameters))


def _environment(read: ParameterReader, replaces: bool, stream: Stream, definitions: Definitions) -> None:
    stream.overlay()
    name, parameters, opening, closing = _name(stream), read(stream), _body(stream), _body(stream)
    if parameters is None or not (replaces or not definitions.is_defined(f"\\begin{{{name}}}")):
        return
    if BODY not in parameters and any(token.text == "#" for token in closing) and len(parameters) < 9:
        parameters, opening = (*parameters, BODY), (*opening, *lex(f"#{len(parameters) + 1}"))
    if BODY in parameters:  # one macro then does it all, so that the end can use the arguments too
        begin, end = f"\\begin{{{name}}}", f"\\end{{{name}}}"
        parameters = tuple(p._replace(opener=begin, closer=end) if p == BODY else p for p in parameters)
        opening, closing = (*opening, *closing, Token(end, 0, 0, True)), ()
    _define_environment(definitions, name, parameters, opening, closing)


def _environ(stream: Stream, definitions: Definitions) -> None:
    """`\\NewEnviron{name}{before \\BODY after}`."""
    name, parameters, body = _name(stream), _counted_parameters(stream), _body(stream)
    texts = [token.text for token in body]
    if "\\BODY" in texts:
        middle = texts.index("\\BODY")
        _define_environment(definitions, name, parameters, body[:middle], body[middle + 1 :])
    elif not body:
        definitions.unread[name] = Unread.EXCLUDED


def _define_environment(
    definitions: Definitions,
    name: str,
    parameters: tuple[Parameter, ...],
    opening: Sequence[Token],
    closing: Sequence[Token],
) -> None:
    if any(token.text in ("\\verbatim", "\\comment") for token in opening):
        definitions.unread[name] = Unread.CODE
    elif definitions.unread.get(name) is Unread.EXCLUDED:
        del definitions.unread[name]
    opening, closing = [Token(ENTER + name + "}", 0, 0), *opening], [*closing, Token(LEAVE + name + "}", 0, 0)]
    for edge, body, taken in (("begin", opening, parameters), ("end", closing, ())):
        tokens = tuple(token._replace(text=_BARE_EDGES.get(token.text, token.text)) for token in body)
        definitions.define(f"\\{edge}{{{name}}}", Macro(tokens, taken))


def _def(prefix: str, stream: Stream, definitions: Definitions) -> None:
    """`\\def\\name`, or with a backslash as the prefix, `\\csdef{name}`."""
    name, parameters = prefix + _name(stream), _parameter_text(stream)
    if (body := stream.between("{", "}")) is not None:
        definitions.define(name, Macro(tuple(body), parameters))


def define_expanded(stream: Stream, engine: Engine) -> None:
    """`\\edef`, whose body means what it does now."""
    name, parameters = _name(stream), _parameter_text(stream)
    if (body := stream.between("{", "}")) is not None:
        engine.definitions.define(name, Macro(tuple(engine.expand_fully(body)), parameters))


def _parameter_text(stream: Stream) -> tuple[Parameter, ...]:
    """The `#1,#2` of `\\def\\name#1,#2{body}`. A parameter ends at the first token of its delimiter."""
    parameters: list[Parameter] = []
    while len(parameters) < 30 and stream.peek() not in ("{", "}", ""):
        text = stream.pending.pop().text
        if text == "#":
            if stream.peek() != "{":
                stream.next()
                parameters.append(REQUIRED)
            elif parameters and parameters[-1] == REQUIRED:
                parameters[-1] = Parameter("before group")
        elif parameters and parameters[-1] == REQUIRED:
            parameters[-1] = Parameter("delimited", closer=text)
        else:
            parameters.append(Parameter("literal", text))
    return tuple(parameters)


def _let(stream: Stream, definitions: Definitions) -> None:
    name = _name(stream)
    stream.take("=")
    meaning = stream.argument() if stream.peek() != "$" else [stream.pending.pop()]
    if not meaning:
        return
    text = meaning[0].text
    if text in ("\\relax", "\\undefined", "\\@undefined"):
        definitions.undefine(name)
    else:
        definitions.define(name, definitions.macros.get(text, itself(text)))


def _calculated(stream: Stream, definitions: Definitions) -> None:
    """`\\pgfmathsetmacro\\name{sum}`. Whatever the name meant before, it no longer does."""
    name, _ = _name(stream), _body(stream)
    definitions.define(name, Macro((Token(COMPUTED, 0, 0, True),)))


def _altered(arguments: int, stream: Stream, definitions: Definitions) -> None:
    """A command that changes a macro in a way that is not followed."""
    name = _name(stream)
    for _ in range(arguments):
        _body(stream)
    if definitions.is_authored(name):
        definitions.define(name, itself(name))


def _minted(stream: Stream, definitions: Definitions) -> None:
    given, language, _ = stream.between(), _name(stream), _body(stream)
    name = spelling(given) if given else language + "code"
    definitions.unread |= dict.fromkeys((name, name + "*"), Unread.CODE)


def _column_type(stream: Stream, definitions: Definitions) -> None:
    """Its body may hold dollar signs that belong to no formula."""
    _name(stream), _counted_parameters(stream), _body(stream)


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


def _new_if(stream: Stream, definitions: Definitions) -> None:
    _new_switch(_name(stream), definitions)


def _new_switch(name: str, definitions: Definitions) -> None:
    """`\\newif\\ifname`, which also defines `\\nametrue` and `\\namefalse`."""
    if name.startswith("\\if"):
        definitions.define(name, itself("\\iffalse"))
        for value in ("true", "false"):
            body = tuple(Token(text, 0, 0) for text in ("\\let", name, f"\\if{value}"))
            definitions.macros[f"\\{name[3:]}{value}"] = Macro(body)


def _new_boolean(prefix: str, stream: Stream, definitions: Definitions) -> None:
    if not definitions.is_defined(name := prefix + _name(stream)):
        _new_switch(name, definitions)


def _set_boolean(prefix: str, value: str | None, stream: Stream, definitions: Definitions) -> None:
    name, value = prefix + _name(stream), value or _name(stream).lower()
    definitions.define(name, itself(f"\\if{value}" if value in ("true", "false") else name))


def _unread_environment(kind: Unread | None, stream: Stream, definitions: Definitions) -> None:
    name = _name(stream)
    if kind:
        definitions.unread[name] = kind
    else:
        definitions.unread.pop(name, None)


def _theorem(stream: Stream, definitions: Definitions) -> None:
    """`\\newtheorem{name}[counter]{Title}[counter]`, and the like with options before the name."""
    stream.between()
    name, _, title, _ = _name(stream), stream.between(), _name(stream), stream.between()
    if genre := genre_of_title(title) or genre_of_name(title):
        definitions.genres[name] = genre


def _declared_theorem(stream: Stream, definitions: Definitions) -> None:
    """thmtools' `\\declaretheorem[name=Title]{name}`."""
    before, name, after = stream.between(), _name(stream), stream.between()
    title = re.search(r"\b(?:name|title|heading) ?=([^,]*)", spelling(before or after or ()))
    if title and (genre := genre_of_name(title[1])):
        definitions.genres[name] = genre


EXPANDING_DEFINERS = commands("edef xdef protected@edef")
DEFINERS: dict[str, Definer] = {
    name: definer
    for names, definer in (
        (
            "newcommand renewcommand DeclareRobustCommand newrobustcmd renewrobustcmd",
            partial(_command, _counted_parameters, True),
        ),
        ("providecommand providerobustcmd", partial(_command, _counted_parameters, False)),
        (
            "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand NewExpandableDocumentCommand "
            "RenewExpandableDocumentCommand DeclareExpandableDocumentCommand",
            partial(_command, specified_parameters, True),
        ),
        ("ProvideDocumentCommand ProvideExpandableDocumentCommand", partial(_command, specified_parameters, False)),
        ("newenvironment renewenvironment", partial(_environment, _counted_parameters, True)),
        (
            "NewDocumentEnvironment RenewDocumentEnvironment DeclareDocumentEnvironment",
            partial(_environment, specified_parameters, True),
        ),
        ("ProvideDocumentEnvironment", partial(_environment, specified_parameters, False)),
        ("NewEnviron RenewEnviron", _environ),
        ("def gdef", partial(_def, "")),
        ("csdef csgdef @namedef", partial(_def, "\\")),
        ("pgfmathsetmacro pgfmathtruncatemacro FPeval FPset", _calculated),
        ("undef", partial(_altered, 0)),
        ("appto preto gappto gpreto eappto xappto g@addto@macro", partial(_altered, 1)),
        ("apptocmd pretocmd xapptocmd xpretocmd", partial(_altered, 3)),
        ("patchcmd xpatchcmd", partial(_altered, 4)),
        ("newminted", _minted),
        ("newcolumntype", _column_type),
        ("let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy", _let),
        ("DeclareMathOperator", partial(_wrapped, "\\operatorname")),
        ("bmdefine DeclareBoldMathCommand", partial(_wrapped, "\\boldsymbol")),
        ("DeclarePairedDelimiter", partial(_paired_delimiter, "")),
        ("DeclarePairedDelimiterX", partial(_paired_delimiter, "X")),
        ("DeclarePairedDelimiterXPP", partial(_paired_delimiter, "XPP")),
        ("newif", _new_if),
        ("newboolean provideboolean newbool providebool", partial(_new_boolean, "\\if")),
        ("setboolean setbool", partial(_set_boolean, "\\if", None)),
        ("booltrue", partial(_set_boolean, "\\if", "true")),
        ("boolfalse", partial(_set_boolean, "\\if", "false")),
        ("newtoggle providetoggle", partial(_new_boolean, "\\if@toggle")),
        ("settoggle", partial(_set_boolean, "\\if@toggle", None)),
        ("toggletrue", partial(_set_boolean, "\\if@toggle", "true")),
        ("togglefalse", partial(_set_boolean, "\\if@toggle", "false")),
        ("lstnewenvironment DefineVerbatimEnvironment newtcblisting", partial(_unread_environment, Unread.CODE)),
        ("excludecomment excludeversion", partial(_unread_environment, Unread.EXCLUDED)),
        ("includecomment includeversion", partial(_unread_environment, None)),
        ("newtheorem spnewtheorem newmdtheoremenv newtcbtheorem", _theorem),
        ("declaretheorem", _declared_theorem),
    )
    for name in commands(names)
}
