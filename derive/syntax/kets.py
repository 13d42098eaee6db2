"""Dirac's notation. A ket becomes a vector with its label for a subscript, and a bra the adjoint of that."""

from __future__ import annotations

from derive.syntax import vocabulary as v
from derive.syntax.words import Word, texts

_BARS = ("|", r"\lvert", r"\rvert", r"\mid")
_LONGEST_LABEL = 16  # words


def with_kets(words: list[Word]) -> list[Word]:
    """Only in a formula with a bra or a ket that stands apart: by itself `⟨a|b⟩` may be any inner product."""
    spelt = texts(words)
    if r"\rangle" not in spelt and r"\langle" not in spelt:
        return words
    bras = {place: end for place, text in enumerate(spelt) if text == r"\langle" and (end := _bar(spelt, place, 1))}
    kets = {
        end: place
        for place, text in enumerate(spelt)
        if text == r"\rangle" and (end := _bar(spelt, place, -1)) is not None
    }
    angles = [text for text in spelt if text in (r"\langle", r"\rangle")]
    are_paired = angles == [r"\langle", r"\rangle"] * (len(angles) // 2)
    if are_paired and not _has_outer_product(spelt, kets) and not _has_matrix_element(spelt, bras, kets):
        return words
    result, place = list[Word](), 0
    while place < len(words):
        if (end := bras.get(place) or kets.get(place)) is None:
            result.append(words[place])
            place += 1
            continue
        first, last, is_bra = words[place], words[end], place in bras
        result += [first._replace(text=text) for text in (v.KET, "_", "{")] + words[place + 1 : end]
        result += [last._replace(text=text) for text in ("}", "^", r"\dagger")[: 3 if is_bra else 1]]
        place = end if is_bra and end in kets else end + 1
    return result


def _has_outer_product(words: tuple[str, ...], kets: dict[int, int]) -> bool:
    return any(words[end + 1 : end + 2] == (r"\langle",) for end in kets.values())


def _has_matrix_element(words: tuple[str, ...], bras: dict[int, int], kets: dict[int, int]) -> bool:
    """As in `⟨u|A|v⟩`."""
    ends = ((end, words.index(r"\rangle", end)) for end in bras.values())
    return any(start > end + 1 and closer == angle for end, angle in ends for start, closer in kets.items())


def _bar(words: tuple[str, ...], angle: int, step: int) -> int | None:
    """The place of the bar at the other end of a label."""
    depth = 0
    for place in range(angle + step, max(-1, min(len(words), angle + step * _LONGEST_LABEL)), step):
        if words[place] in _BARS and not depth:
            return place if place != angle + step else None
        depth += v.nesting(words[place]) * step
        if depth < 0 or words[place] in v.RELATIONS:
            break
    return None
