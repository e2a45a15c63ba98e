"""What every parser shares: tidying typed text, and reading numbers and their units."""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral

from survsim.errors import InputError, hint
from survsim.notation.own_units import in_force, own_unit

MAX_LENGTH = 200
MAX_NUMBER = 10**12

Typed = str | int | float | Fraction

_VULGAR = "½ 1/2,⅓ 1/3,⅔ 2/3,¼ 1/4,¾ 3/4,⅕ 1/5,⅖ 2/5,⅗ 3/5,⅘ 4/5,⅙ 1/6,⅚ 5/6,⅛ 1/8,⅜ 3/8,⅝ 5/8,⅞ 7/8,⅒ 1/10"
# A table, since Unicode normalisation would turn "1½" into eleven halves and "10²" into 102.
_PLAIN = str.maketrans(
    {entry[0]: entry[1:] + " " for entry in _VULGAR.split(",")}
    | dict.fromkeys("−‐‑‒–—－", "-")
    | dict.fromkeys("º˚", "°")
    | {
        "≥": ">=",
        "≤": "<=",
        "⁄": "/",
        "∕": "/",
        "＋": "+",
        "∗": "*",
        "∆": "δ",
        "→": "->",
        "⇒": "->",
    }
    | {"℉": "°f", "℃": "°c"}
)

_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
_WORDS = {word: Fraction(value) for value, word in enumerate(_COUNTING.split())} | dict.fromkeys(
    ("a", "an"), Fraction(1)
)
_PARTS = {"half": Fraction(1, 2), "third": Fraction(1, 3), "quarter": Fraction(1, 4)}
_WORD = rf"(?:{'|'.join(_WORDS)})\b"
_PART = rf"(?:({_WORD})[ -])?({'|'.join(_PARTS)})s?\b(?: of\b)?(?: an?\b)?"
_DIGITS = r"(?:[1-9][0-9]{0,2}(?: [0-9]{3})+(?![0-9])|[.,]?[0-9]+)(?:[.,][0-9]+)*"
_NUMBER = rf"(?:(?:[0-9]+|{_WORD}) and )?{_PART}|{_WORD}|(?:[0-9]+[ -])?[0-9]+ ?/ ?[0-9]+|{_DIGITS}"
_TINY = ("milliliter", "gram", "meter")  # nobody counts thousandths of these, so "1.500" may well be 1500
_UNIT = r"(?:u\.?s\.? (?:liquid )?)?(?P<unit>[^0-9,+]*?)(?: \(u\.?s\.?\)| us)?\.?"
_END = rf"$|(?P<joiner> ?\+ ?|,? and )(?={_NUMBER})|,? (?={_NUMBER})|(?<=[a-z])(?=[0-9])"
_TERM = rf"(?P<number>{_NUMBER})[ -]?{_UNIT}(?:{_END})"


def tidy(text: object, what: str) -> str:
    """Lower-case text with single spaces and plain signs. `what` reads like "a duration"."""
    if isinstance(text, Integral) and not isinstance(text, int):  # numpy's
        text = int(text)
    if isinstance(text, bool) or not isinstance(text, Typed):
        raise InputError(f"expected {what}, not {str(text)[:MAX_LENGTH]}.")
    if not isinstance(text, str) and not -MAX_NUMBER <= text <= MAX_NUMBER:
        raise InputError(f"expected {what}; a number may be at most {MAX_NUMBER:,}.")
    spelled = format(Decimal(str(text)), "f") if isinstance(text, float) else str(text)
    if len(spelled) > MAX_LENGTH:
        raise InputError(f'"{spelled[:20]}…" is too long for {what}: the limit is {MAX_LENGTH} characters.')
    return " ".join(spelled.translate(_PLAIN).casefold().split())


def unreadable(text: object, what: str, example: str) -> InputError:
    """The error for text that fits no spelling."""
    return InputError(f'cannot read "{text}" as {what}. Write it like {example}.')


def parse_number(text: Typed) -> Fraction:
    """Read "2", "-0.5", "0,5", "1½", "1 1/2" or "half", exactly."""
    tidied = tidy(text, "a number")
    size = tidied[1:].lstrip() if tidied.startswith(("-", "+")) else tidied
    if not re.fullmatch(_NUMBER, size):
        raise unreadable(text, "a number", '"2", "0.5" or "1 1/2"')
    value = _unsigned(size)
    if value > MAX_NUMBER:
        raise InputError(f'"{text}" is too large: a number may be at most {MAX_NUMBER:,}.')
    return -value if tidied.startswith("-") else value


def _unsigned(number: str) -> Fraction:
    if number in _WORDS:
        return _WORDS[number]
    if spoken := re.fullmatch(rf"(?:(\w+) and )?{_PART}", number):
        return _unsigned(spoken[1] or "0") + _WORDS[spoken[2] or "a"] * _PARTS[spoken[3]]
    if mixed := re.fullmatch(r"(?:(\d+)[ -])?(\d+) ?/ ?(\d+)", number):
        if int(mixed[3]) == 0:
            raise InputError(f'"{number}" divides by zero.')
        return int(mixed[1] or 0) + Fraction(int(mixed[2]), int(mixed[3]))
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
        whole, decimal = number.replace(",", ""), number.replace(",", ".").rstrip("0").rstrip(".")
        raise InputError(f'"{number}" is ambiguous, since a comma may be a decimal point. Write {whole} or {decimal}.')
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", number):
        return Fraction(number.replace(",", ""))
    if re.fullmatch(r"[\d ]*[.,]?\d+", number):
        return Fraction(number.replace(",", ".").replace(" ", ""))
    raise unreadable(number, "a number", '"1500" or "1.5"')


def show_number(value: Fraction) -> str:
    """A short decimal where one is exact, else a fraction."""
    if 10**6 % value.denominator:
        return str(value)
    return format(Decimal(value.numerator) / value.denominator, "f")


def show_amount(value: Fraction | int, unit: str) -> str:
    """A number with its unit in the singular or plural: "1 day", "1.5 pints"."""
    return f"{show_number(Fraction(value))} {unit}{'' if value == 1 else 's'}"


class Units:
    """The units of one measure. Each key lists a unit's spellings between commas, its full name first."""

    def __init__(
        self, what: str, example: str, sizes: Mapping[str, Fraction | int], refused: Mapping[str, str] | None = None
    ) -> None:
        self.what, self.example, self.refused = what, example, refused or {}
        self.names = {name: names.split(",")[0] for names in sizes for name in names.split(",")}
        self.sizes = {names.split(",")[0]: Fraction(size) for names, size in sizes.items()}

    def name(self, unit: str, text: object) -> str:
        """The full name of a unit that was typed in `text`."""
        spelled = unit.replace(".", "").replace("litre", "liter").replace("metre", "meter")
        if (own := own_unit(spelled)) and own.of == self.what:
            return own.name
        # "ms" is no plural of "m".
        for form in (spelled, spelled.removesuffix("s") if len(spelled) > 2 else spelled):
            if form in self.names:
                return self.names[form]
            if form in self.refused:
                raise InputError(f'"{text}" is ambiguous: {self.refused[form]}')
        known = [*self.sizes, *(own.name for own in in_force() if own.of == self.what)]
        raise InputError(f'unknown unit "{unit}" for {self.what} in "{text}". {hint(unit, known)}')

    def size(self, name: str) -> Fraction:
        return self.sizes[name] if name in self.sizes or not (own := own_unit(name)) else own.size

    def terms(self, tidied: str, text: object) -> dict[str, Fraction]:
        """How much each unit of "1 day 12 hours" adds, by its full name. A bare 0 has no terms."""
        if re.match(r"- ?[0-9.,]", tidied):
            raise InputError(f'"{text}" is negative, and {self.what} cannot be.')
        terms: dict[str, Fraction] = {}
        rest, is_joined = tidied, False
        while rest or not terms:
            term = re.match(_TERM, rest)
            if not term:
                raise unreadable(text, self.what, self.example)
            number, rest = parse_number(term["number"]), rest[term.end() :]
            if term["unit"]:
                name = self.name(term["unit"], text)
                if name in _TINY and re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{3}", term["number"]):
                    raise InputError(
                        f'"{text}" is ambiguous, since a point may mark thousands. '
                        f"Write {number * 1000}, or {term['number']}0 if you mean the decimal."
                    )
            elif terms and not rest and term["number"] in ("a half", "a quarter"):
                terms[name] += number * self.size(name)  # "a day and a half"
                break
            elif number == 0 and not terms and not rest:
                break
            else:
                raise InputError(f'"{text}" needs a unit. Write it like {self.example}.')
            if name in terms and not is_joined:
                raise unreadable(text, self.what, self.example)
            terms[name], is_joined = terms.get(name, 0) + number * self.size(name), bool(term["joiner"])
        if sum(terms.values()) > MAX_NUMBER:
            raise InputError(f'"{text}" is too large for {self.what}.')
        return terms

    def total(self, text: Typed) -> Fraction:
        """The whole of `text`, in the unit whose size is 1."""
        return sum(self.terms(tidy(text, self.what), text).values(), Fraction(0))
