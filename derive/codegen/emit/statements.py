"""From a graph of expressions to lines: a part gets a name if it is used twice, or if its line would be too long."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from derive.codegen.emit.code import Binding, Code
from derive.codegen.emit.names import Namespace

WIDTH = 88
_BODY = WIDTH - len("    ")


class Statements:
    def __init__(self, roots: Iterable[Code], namespace: Namespace) -> None:
        self.lines: list[str] = []
        self._namespace = namespace
        self._uses: Counter[Code] = Counter()
        self._roles: dict[Code, str] = {}
        self._names: dict[Code, str] = {}
        for root in roots:
            self._count(root)

    def _count(self, code: Code) -> None:
        self._uses[code] += 1
        self._roles[code] = self._roles.get(code) or code.role
        if self._uses[code] == 1 or code.is_view or code.is_syntax:
            for part in code.parts:
                self._count(part)

    def text(self, code: Code) -> str:
        """The expression, after adding the lines that it needs."""
        self._prepare(replace(code, is_named=False) if self._uses[code] == 1 else code, "return ")
        return self.inline(code)

    def _prepare(self, code: Code, lead: str = "") -> None:
        if code in self._names or not code.parts:
            return
        for part in code.parts:
            self._prepare(part)
        if code.local_names:
            names = {name: self._namespace.claim(name) for name in code.local_names}
            self._names[code] = self._namespace.claim(code.role)
            self.lines += code.template.format(*map(self.inline, code.parts), name=self._names[code], **names).split(
                "\n"
            )
            return
        room = _BODY - len(lead or f"{self._roles[code] or 'term'}_2 = ")
        while len(self.inline(code)) > room and (nameable := self._nameable(code)):
            self._name(max(nameable, key=lambda part: len(self.inline(part))))
        if (self._uses[code] > 1 and not (code.is_view or code.is_cheap or code.is_syntax)) or code.is_named:
            self._name(code)

    def _nameable(self, code: Code) -> list[Code]:
        """A view or a list is looked through, so that the name goes to what was computed."""
        found = []
        for part in code.parts:
            if part.parts and part not in self._names:
                inner = self._nameable(part) if part.is_view or part.is_syntax else []
                found += inner or ([] if ":" in part.template and part.is_syntax else [part])
        return found

    def _name(self, code: Code) -> None:
        text = self.inline(code)
        self._names[code] = self._namespace.claim(self._roles[code] or "term")
        self.lines.append(f"{self._names[code]} = {text}")

    def inline(self, code: Code) -> str:
        """The expression, with only the names that there are already."""
        if code in self._names:
            return self._names[code]
        texts = [
            self.inline(part) if part in self._names or part.binding >= needs else f"({self.inline(part)})"
            for part, needs in code.slots
        ]
        if code.binding is Binding.POWER and all(text.replace(".", "").replace("_", "").isalnum() for text in texts):
            return "**".join(texts)  # as formatters write it
        return code.template.format(*texts) if texts else code.template
