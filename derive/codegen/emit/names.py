"""Python names for mathematical ones. Only ASCII letters, digits and underscores ever get through."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
import unicodedata
from itertools import count

_FONTS = re.compile(r"\\(?:math[a-z]+|boldsymbol|bm|vec|text[a-z]*|operatorname)(?![A-Za-z])")
_ACCENTS = re.compile(r"\\(?:wide|over)?(hat|bar|tilde|dot|ddot|line|check)\s*\{([^{}]*)\}")
_PLACEHOLDERS = re.compile(r"\^\{\([#,]+\)\}|#")
_WORDS = {
    "^2": "_squared",
    "^{2}": "_squared",
    "'": "_prime",
    "*": "_star",
    r"\ast": "_star",
    "+": "_plus_",
    "-": "_minus_",
}
_HARD_TO_READ = {"l": "ell", "I": "I_", "O": "O_"}
_IMPORTED = ("np", "linalg", "special", "distance", "ArrayLike", "NDArray")


def identifier(latex: str) -> str:
    r"""`\hat{\mu}_0` becomes `mu_hat_0`."""
    text = _PLACEHOLDERS.sub("", latex)
    text = re.sub(_FONTS.pattern + r"\s*\{([^{}]*)\}", r"\1", text)
    text = _ACCENTS.sub(lambda found: f"{found[2]}_{found[1].replace('line', 'bar')}", _FONTS.sub("", text))
    for sign, word in _WORDS.items():
        text = text.replace(sign, word)
    text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = "_".join(re.findall(r"[A-Za-z0-9]+", text))
    return name if name[:1].isalpha() else f"value_{name}".rstrip("_")


def names_read(source: str) -> set[str]:
    nodes = ast.walk(ast.parse(source))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


class Namespace:
    def __init__(self) -> None:
        self._taken = set(_IMPORTED)

    def claim(self, wish: str) -> str:
        wish = _HARD_TO_READ.get(wish, wish)
        if keyword.iskeyword(wish) or wish in _IMPORTED or hasattr(builtins, wish):
            wish += "_"
        options = (wish if number == 1 else f"{wish.rstrip('_')}_{number}" for number in count(1))
        name = next(option for option in options if option not in self._taken)
        self._taken.add(name)
        return name
