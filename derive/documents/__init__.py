"""File to formulas, prose and directives, with macros expanded and positions kept."""

from derive.documents.files import SUFFIXES
from derive.documents.model import (
    Boundary,
    Directive,
    Document,
    DocumentError,
    Formula,
    Item,
    Notice,
    Prose,
    Source,
    Token,
)
from derive.documents.reading import formula_document, read_file, read_text, tokenize
