"""Short views of a document, for comparing with what a test expects."""

import re

from derive.documents import Formula, Notice, Prose, read_text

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

    return [view(item) for item in document.items]


def latex(text):
    return read_text(text, "notes.tex")


def markdown(text):
    return read_text(text, "notes.md")
