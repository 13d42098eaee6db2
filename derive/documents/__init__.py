"""File to formulas, prose and directives, with macros expanded and positions kept."""

from derive.documents.commenting import Insertion, directive_before
from derive.documents.editing import harm_of_edit
from derive.documents.files import SUFFIXES
from derive.documents.model import (
    COMPUTED,
    Boundary,
    Directive,
    Document,
    DocumentError,
    End,
    Formula,
    Genre,
    Item,
    Notice,
    Part,
    Prose,
    Source,
    Token,
)
from derive.documents.reading import Continuation, formula_document, read_file, read_text, tokenize
