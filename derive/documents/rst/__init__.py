"""reStructuredText, as docutils and Sphinx read it."""

from derive.documents.rst.reader import RstReader
