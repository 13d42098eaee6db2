"""Markdown and its dialects: markdown-it-py finds the blocks, and a scanner of our own what is within them."""

from derive.documents.markdown.reader import MarkdownReader
