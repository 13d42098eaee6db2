"""Short views of a document, for comparing with what a test expects."""

import re

from derive.documents import Boundary, End, Formula, Notice, Prose, read_text

_TOKEN = re.compile(r"\\(?:begin|end)\{[\w*]+\}|\\[a-zA-Z]+|\\.|\S")


def split(latex):
    """The tokens of plain LaTeX, cut independently of the code under test."""
    return _TOKEN.findall(latex)


def texts(tokens):
    return [token.text for token in tokens]


def only(kind, document):
    return [item for item in document.items if isinstance(item, kind)]


def formulas(document):
    return [texts(formula.tokens) for formula in only(Formula, document)]


def notices(document):
    return [(*notice.source.position(notice.start), notice.message) for notice in only(Notice, document)]


def outline(document):
    """Each item in a word or a phrase."""

    def view(item):
        if isinstance(item, Formula):
            return "$" + "".join(texts(item.tokens)) + "$"
        if isinstance(item, Prose):
            return item.text
        return f"<{type(item).__name__} {getattr(item, 'kind', None) or getattr(item, 'text', None) or item.message}>"

    return [view(item) for item in document.items if not isinstance(item, End)]


def maths(document):
    """Each formula as one string, with no spaces."""
    return ["".join(tokens) for tokens in formulas(document)]


def prose(document):
    """The text, with a dollar sign for each formula and a bar between paragraphs."""
    text = "".join(getattr(item, "text", "$") for item in only(Prose | Formula, document))
    return " | ".join(" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n") if paragraph.strip())


def parts(document):
    """The structure in one line: `SECTION:title`, and `GENRE:title(` ... `)` around a block's formulas."""

    def view(item):
        if isinstance(item, Boundary):
            name = "/".join(part.name for part in (item.kind, item.genre) if part).removeprefix("BLOCK/")
            return name + f":{item.title}" * bool(item.title) + "(" * (item.kind != "section")
        return ")" if isinstance(item, End) else "".join(texts(item.tokens))

    return " ".join(map(view, only(Boundary | End | Formula, document)))


def passed_over(document):
    return [notice.source.position(notice.start)[0] for notice in only(Notice, document) if notice.passed_over]


def latex(text):
    return read_text(text, "notes.tex")


def markdown(text):
    return read_text(text, "notes.md")


def pandoc(text):
    return read_text(text, "notes.Rmd")


def rst(text):
    return read_text(text, "notes.rst")
