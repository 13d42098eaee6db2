"""The options of knitr's chunks, which are the same in LaTeX and in Markdown."""

import re

_CHILD = re.compile(r"""\bchild\s*=\s*(?:c\(([^()]*)\)|("[^"]*"|'[^']*'))""")
_NOT_RUN = re.compile(r"\beval\s*=\s*F(?:ALSE)?\b")


def children_of_chunk(options: str) -> list[str]:
    """The files that a chunk includes."""
    child = None if _NOT_RUN.search(options) else _CHILD.search(options)
    return re.findall(r"""["']([^"']+)["']""", child[1] or child[2] or "") if child else []
