"""The numbers and units of siunitx, as it prints them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from derive.documents.choices import Choice, Chooser
from derive.documents.conditionals import Engine
from derive.documents.macros import placeless, split
from derive.documents.model import Token
from derive.documents.stream import Stream, lex, spelling


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return {"\\" + name: symbol for name, symbol in zip(words[::2], words[1::2], strict=True)}


_PREFIXES = _table(
    "atto a femto f pico p nano n micro µ milli m centi c deci d deca da hecto h kilo k mega M giga G tera T peta P"
)
_UNITS = _table(
    "metre m meter m second s kilogram kg gram g ampere A kelvin K mole mol candela cd becquerel Bq coulomb C farad F "
    "gray Gy hertz Hz henry H joule J katal kat lumen lm lux lx newton N ohm Ω pascal Pa radian rad siemens S "
    "sievert Sv steradian sr tesla T volt V watt W weber Wb astronomicalunit au bel B dalton Da day d decibel dB "
    "electronvolt eV hectare ha hour h litre L liter L minute min neper Np tonne t bar bar byte B bit bit "
    "degreeCelsius °C celsius °C um µm us µs ug µg"
)
_SIGNS = _table(r"percent \% degree ^\circ arcminute ' arcsecond ''")
_POWERS_BEFORE = _table("square 2 cubic 3")
_POWERS_AFTER = _table("squared 2 cubed 3")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<digits>\d*[.,]?\d*)(?:\((?P<last>\d{1,9})\)|(?:\+-|\\pm)(?P<error>\d*[.,]?\d+))?"
    r"(?:[eEdD]\+?(?P<exponent>-?\d+))?"
)


def _as_number(tokens: Sequence[Token]) -> Sequence[Token]:
    tokens = [token for token in tokens if token.text != "\\,"]
    match = _NUMBER.fullmatch("".join(token.text for token in tokens))
    if not match or match[0] == match["sign"] + match["digits"]:  # its digits keep their places, so a fix can edit them
        return [token._replace(text=".") if match and token.text == "," else token for token in tokens]
    digits = match["digits"].replace(",", ".")
    latex, error = match["sign"] + digits, (match["error"] or "").replace(",", ".")
    if match["last"]:  # 1.23(4) is 1.23 ± 0.04
        error = f"{match['last']} \\times 10^{{{-len(digits.partition('.')[2])}}}"
    if error:
        latex = f"({latex} \\pm {error})"
    if match["exponent"]:
        latex = "{" + latex + " \\times " * bool(digits) + f"10^{{{match['exponent']}}}}}"
    return placeless(lex(latex))


def _number(stream: Stream, engine: Engine) -> Choice:
    return Choice(_as_number(engine.expand_fully(stream.argument() or ())))


def _numbers(separator: str, joint: str, stream: Stream, engine: Engine) -> Choice:
    """Take a list of numbers and the unit that follows each."""
    numbers, unit = split(engine.expand_fully(stream.argument() or ()), separator), stream.argument() or ()
    return Choice([token for piece in numbers for token in (Token(joint, 0, 0), *_as_number(piece), *unit)][1:])


def _angle(stream: Stream, engine: Engine) -> Choice:
    pieces = zip(split(engine.expand_fully(stream.argument() or ()), ";"), ("^\\circ", "'", "''"), strict=False)
    return Choice([token for piece, mark in pieces if piece for token in (*_as_number(piece), *placeless(lex(mark)))])


def _unit(stream: Stream, engine: Engine) -> Choice:
    """`\\kilo\\metre\\per\\second\\squared` or `km/s^2`."""
    written = Stream.of(stream.argument() or ())
    latex, name, sign, power = "", "", "", ""
    while token := written.next():
        text = token.text
        if text == "\\per":
            sign = "-"
        elif text in _POWERS_BEFORE or text == "\\raiseto":
            power = _POWERS_BEFORE.get(text) or spelling(written.argument() or ())
        elif text in _PREFIXES:
            name += _PREFIXES[text]
        elif (
            text.isalpha() and len(written.peek()) == 1 and written.peek().isalpha() and not written.pending[-1].spaced
        ):
            name += text
        elif text in _SIGNS:
            latex += _SIGNS[text] + " "
        elif text.lstrip("\\").isalpha():
            if (after := written.peek()) in _POWERS_AFTER or after == "\\tothe":
                written.take(after)
                power = _POWERS_AFTER.get(after) or spelling(written.argument() or ())
            symbol = name + _UNITS.get(text, text.lstrip("\\"))  # an abbreviation such as `\kg` is its own symbol
            latex += f"\\,\\mathrm{{{symbol}}}" + f"^{{{sign}{power or 1}}}" * bool(sign or power)
            name = sign = power = ""
        elif text not in (".", "~"):
            latex += text
    return Choice(placeless(lex(latex)))


MACROS: dict[str, Chooser] = {
    "\\@number": _number,
    "\\@numberlist": partial(_numbers, ";", ","),
    "\\@numberproduct": partial(_numbers, "x", "\\times"),
    "\\@angle": _angle,
    "\\@unit": _unit,
}
