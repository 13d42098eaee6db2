"""The parts of a source that are open at the place being read, so that each block and item gets its end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from derive.documents.characters import printable
from derive.documents.genres import genre_of_title
from derive.documents.model import Boundary, End, Formula, Genre, Item, Part, Prose, Source

_LONGEST_TITLE = 200  # items


@dataclass
class _Open:
    key: str | None  # what closes it; None if nothing does but the next of its sort
    index: int | None  # of its boundary among the items; None for a wrapper that starts no part, such as a list


class Outline:
    """Appends boundaries and ends to `items`. `flush` is called first, to put pending prose before them."""

    def __init__(self, source: Source, items: list[Item], flush: Callable[[], None]) -> None:
        self._source = source
        self._items = items
        self._flush = flush
        self._open: list[_Open] = []
        self._keys: Counter[str | None] = Counter()
        self._latest: int | None = None
        self._titled: tuple[int, int] | None = None  # the index of a boundary, and that of its title's first item

    def section(self, start: int, level: int, genre: Genre | None = None) -> None:
        self._close_loose(start, frames=genre is Genre.FRAME)
        self._add(Boundary(self._source, Part.SECTION, start, genre, level=level))

    def block(self, key: str, start: int, genre: Genre | None = None, title: str = "") -> None:
        """Start a block that lasts until `close(key)`."""
        self._push(key, self._add(Boundary(self._source, Part.BLOCK, start, genre, title)))

    def loose_block(self, start: int, genre: Genre | None = None, title: str = "") -> None:
        """Start a block with no end of its own: it lasts until the next such block, or the next heading."""
        self._close_loose(start, frames=genre is Genre.FRAME)
        self._push(None, self._add(Boundary(self._source, Part.BLOCK, start, genre or genre_of_title(title), title)))

    def wrapper(self, key: str) -> None:
        """Start something that only limits the parts within it."""
        self._push(key, None)

    def item(self, start: int) -> None:
        """Start an item, which ends the one before it in the same list."""
        self._close_loose(start, frames=False)
        if self._open and self._open[-1].key == Part.ITEM:
            self._pop(start)
        self._push(Part.ITEM, self._add(Boundary(self._source, Part.ITEM, start, level=self._keys[Part.ITEM] + 1)))

    def is_open(self, key: str) -> bool:
        return self._keys[key] > 0

    def close(self, key: str, end: int) -> None:
        """End the innermost part with this key, and all within it."""
        while self.is_open(key) and self._pop(end) != key:
            pass

    def close_all(self, end: int) -> None:
        while self._open:
            self._pop(end)

    def refine(self, start: int, genre: Genre | None) -> bool:
        """Give a genre to the block that was just opened at `start`, if there is one."""
        if self._latest is None or (boundary := self._boundary(self._latest)).start != start:
            return False
        self._items[self._latest] = replace(boundary, genre=boundary.genre or genre)
        return True

    def start_title(self, of: Genre | None = None) -> None:
        """What comes until `end_title` is the title of the latest part, or of the innermost open one of a genre."""
        self._flush()
        around = (part.index for part in self._open[:-20:-1] if part.index is not None)
        index = next((index for index in around if self._boundary(index).genre is of), None) if of else self._latest
        self._titled = None if index is None else (index, len(self._items))

    def end_title(self) -> None:
        self._flush()
        if self._titled is None:
            return
        (index, first), self._titled = self._titled, None
        boundary = self._boundary(index)
        title = " ".join("".join(map(_as_text, self._items[first : first + _LONGEST_TITLE])).split())
        genre = boundary.genre
        if genre in (
            None,
            Genre.REMARK,
            Genre.HINT,
            Genre.WARNING,
        ):  # a box such as a tip often holds a proof, and says so
            genre = genre_of_title(title) or genre
        self._items[index] = replace(boundary, title=boundary.title or title, genre=genre)

    def _boundary(self, index: int) -> Boundary:
        boundary = self._items[index]
        assert isinstance(boundary, Boundary)
        return boundary

    def _add(self, boundary: Boundary) -> int:
        self._flush()
        self._latest = len(self._items)
        self._items.append(boundary)
        return self._latest

    def _push(self, key: str | None, index: int | None) -> None:
        self._open.append(_Open(key, index))
        self._keys[key] += 1

    def _pop(self, end: int) -> str | None:
        part = self._open.pop()
        self._keys[part.key] -= 1
        if part.index is not None:
            self.end_title()
            self._items.append(End(self._source, self._boundary(part.index), end))
        return part.key

    def _close_loose(self, end: int, frames: bool) -> None:
        while self._open and (last := self._open[-1]).key is None and last.index is not None:
            if self._boundary(last.index).genre is Genre.FRAME and not frames:
                return
            self._pop(end)


def _as_text(item: Item) -> str:
    if isinstance(item, Formula):
        return f"${printable(item.source.text[item.start : item.end]).strip()}$"
    return item.text if isinstance(item, Prose) else ""
