"""One section of a date or time format, such as d mmm yyyy or [h]:mm."""

import locale
import re
from copy import copy
from datetime import date, datetime, time, timedelta
from functools import cache, cached_property

from wrangler.sheets.formats.tokens import Section, Token, split

_DAY = 86_400
_LAST_DAY = 2_957_000
_LONGEST_DURATION = 1_000
"""Days. Anything longer under a format for times is a date."""
_SECONDS = {"h": 3_600, "n": 60, "s": 1}
_ENGLISH = {
    "mmmm": "January February March April May June July August September October November December".split(),  # noqa: SIM905
    "dddd": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),  # noqa: SIM905
}


def is_date(section: Section) -> bool:
    return any(token.symbol.lstrip("[")[:1] in ("y", "m", "d", "h", "s") for token in section.tokens)


def serial_of(text: str, is_1904: bool) -> float:
    """The number that a workbook stores for an ISO 8601 date or time."""
    if "-" not in text[:5]:
        moment = datetime.combine(date.min, time.fromisoformat(text.lstrip("T")))
        return (moment.replace(tzinfo=None) - datetime.min) / timedelta(days=1)
    moment = datetime.fromisoformat(text).replace(tzinfo=None)
    return _days(moment.date(), is_1904) + (moment - datetime.combine(moment, time())) / timedelta(days=1)


def _days(day: date, is_1904: bool) -> int:
    days = (day - (date(1904, 1, 1) if is_1904 else date(1899, 12, 30))).days
    # Excel counts a 29 February 1900 that never was.
    return days - 1 if not is_1904 and 1 < days < 61 else days


def _date(days: int, is_1904: bool) -> date:
    if is_1904:
        return date(1904, 1, 1) + timedelta(days)
    return date(1899, 12, 30) + timedelta(days + (0 < days < 60))


class DatePattern:
    def __init__(self, section: Section, is_1904: bool) -> None:
        self._is_1904 = is_1904
        self._names = _names(section.locale)
        self._tokens = _resolve(section.tokens)
        symbols = [token.symbol for token in self._tokens]
        self._has_half_days = "am/pm" in symbols or "a/p" in symbols
        self._has_date = any(symbol[:1] in ("y", "m", "d") for symbol in symbols)
        self._units = {symbol.lstrip("[")[0] for symbol in symbols if symbol and symbol[:3] != "ddd"}
        self._is_elapsed = any(symbol.startswith("[") for symbol in symbols)
        self._with_clock = cache(self._add_clock)
        self._places = max((len(symbol) - 1 for symbol in symbols if symbol.startswith(".")), default=0)

    def show(self, value: float) -> str:
        sign = "-" if value < 0 and not self._has_date else ""
        try:
            ticks = int(
                (abs(value) if sign else value) * _DAY * 10**self._places + 0.5 - (value < 0 and not sign)
            )
            seconds, fraction = divmod(ticks, 10**self._places)
            day = _date(seconds // _DAY, self._is_1904) if self._has_date else date.min
        except OverflowError:
            return ""
        return sign + "".join(self._show(token, day, seconds, fraction) for token in self._tokens)

    def as_iso(self) -> DatePattern:
        clock = "hh:mm:ss" if "s" in self._units else "hh:mm" if self._units & set("hn") else ""
        return _iso(f"yyyy-mm-dd {clock}".strip() if self._has_date or not clock else clock, self._is_1904)

    def show_all(self, value: float) -> str | None:
        """None if no part of the date or time is hidden. Otherwise ISO, unless the rest can simply follow."""
        if not 0 <= value < _LAST_DAY:
            return None
        days, rest = divmod(round(value * _DAY * 1000), _DAY * 1000)
        parts = {"h": rest // 3_600_000, "n": rest // 60_000 % 60, "s": rest // 1000 % 60}
        shown = self._units
        if self._is_elapsed:
            shown = shown | set("hns"[: min("hns".find(unit) for unit in shown & set("hns"))])
        hides_time = any(size and unit not in shown for unit, size in parts.items())
        hides_time |= bool(rest % 10 ** max(3 - self._places, 0))
        clock = "hh:mm:ss" + ".000" * bool(rest % 1000)
        if not self._has_date:
            if not hides_time and (self._is_elapsed or not days):
                return None
            if days > _LONGEST_DURATION and not self._is_elapsed:
                return _iso(f"yyyy-mm-dd {clock}", self._is_1904).show(value)
            if days or self._is_elapsed:
                return _iso("[h]" + clock[2:], self._is_1904).show(value)
        elif not ({"y", "m"} <= shown and ("d" in shown or _date(days, self._is_1904).day == 1)):
            return _iso("yyyy-mm-dd" + f" {clock}" * bool(rest), self._is_1904).show(value)
        elif not hides_time:
            return None
        return self._with_clock(clock).show(value)

    def _add_clock(self, clock: str) -> DatePattern:
        """This pattern with its time of day, if it has one, spelled to the second or beyond."""
        pattern = copy(self)
        tokens, full = self._tokens, _iso(clock, self._is_1904)
        places = [at for at, token in enumerate(tokens) if token.symbol[:1] in ("h", "n", "s", ".")]
        if places:
            hour = tokens[places[0]] if tokens[places[0]].symbol[0] == "h" else full._tokens[0]
            pattern._tokens = [*tokens[: places[0]], hour, *full._tokens[1:], *tokens[places[-1] + 1 :]]
        else:
            pattern._tokens = [*tokens, Token("", " "), *full._tokens]
        pattern._places = full._places
        return pattern

    def _show(self, token: Token, day: date, seconds: int, fraction: int) -> str:
        symbol = token.symbol
        if not symbol:
            return token.text
        if symbol in self._names:
            return self._names[symbol][day.month - 1 if symbol[0] == "m" else day.weekday()]
        hour = seconds % _DAY // 3_600
        match symbol[0]:
            case "y":
                return f"{day.year:04}"[-len(symbol) :]
            case "m" | "d":
                number = day.month if symbol[0] == "m" else day.day
            case "h":
                number = (hour % 12 or 12) if self._has_half_days else hour
            case "n" | "s":
                number = seconds // _SECONDS[symbol[0]] % 60
            case "[":
                return str(seconds // _SECONDS[symbol[1]]).zfill(len(symbol) - 2)
            case ".":
                return f".{fraction:0{self._places}}"
            case _:
                return (token.text if symbol == "a/p" else "AM/PM").split("/")[hour >= 12]
        return str(number).zfill(len(symbol))

    def parse(self, text: str) -> float | None:
        """The number that `text` may stand for. The caller checks it by showing it."""
        found = self._pattern.fullmatch(text)
        if not found:
            return None
        parts: dict[str, float] = {}
        for token, piece in zip(
            (token for token in self._tokens if token.symbol), found.groups(), strict=True
        ):
            key = token.symbol.lstrip("[")[0]
            if key == "a":
                parts[key] = piece.lower().startswith("p")
            elif token.symbol not in self._names:
                parts[key] = float(piece)
                if token.symbol == "yy":
                    # As Excel reads a typed date.
                    parts[key] += 2000 if parts[key] < 30 else 1900
            elif key == "m":
                parts[key] = self._names[token.symbol].index(piece) + 1
        if "a" in parts:
            parts["h"] = parts.get("h", 0) % 12 + 12 * parts["a"]
        seconds = sum(parts.get(key, 0) * size for key, size in (_SECONDS | {".": 1}).items())
        if not self._has_date:
            return seconds / _DAY
        try:
            days = _days(date(int(parts["y"]), int(parts["m"]), int(parts.get("d", 1))), self._is_1904)
        except KeyError, ValueError:
            return None
        # Excel cannot show a date before its first day.
        return days + seconds / _DAY if days >= (0 if self._is_1904 else 1) else None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        def piece(token: Token) -> str:
            if token.symbol in self._names:
                return "(" + "|".join(map(re.escape, self._names[token.symbol])) + ")"
            kinds = {"": re.escape(token.text), "a": "([AaPp]M?)", "[": "([0-9]{1,9})", ".": r"(\.[0-9]+)"}
            return kinds.get(token.symbol[:1], "([0-9]{4})" if token.symbol == "yyyy" else "([0-9][0-9]?)")

        return re.compile("".join(map(piece, self._tokens)))


@cache
def _iso(code: str, is_1904: bool) -> DatePattern:
    return DatePattern(split(code)[0], is_1904)


def _resolve(tokens: list[Token]) -> list[Token]:
    """Spell minutes as n, join fractions of a second, and make the other symbols plain text."""
    kinds = {
        at: token.symbol.lstrip("[")[0]
        for at, token in enumerate(tokens)
        if re.match(r"\[?[ymdhs]", token.symbol)
    }
    order = ["", *kinds.values(), ""]
    minutes = {at for step, at in enumerate(kinds) if order[step] == "h" or order[step + 2] == "s"}
    resolved: list[Token] = []
    for at, (symbol, text) in enumerate(tokens):
        if symbol.startswith("[m") or (symbol in ("m", "mm") and at in minutes):
            symbol = symbol.replace("m", "n")
        elif symbol.startswith("y"):
            symbol = "yyyy" if len(symbol) > 2 else "yy"
        elif symbol.startswith(("h", "s", "d", "m")):
            symbol = symbol[: {"d": 4, "m": 5}.get(symbol[0], 2)]
        elif symbol == "0" and resolved and resolved[-1].text.startswith(".") and len(resolved[-1].text) < 7:
            symbol = text = resolved.pop().text + "0"
        elif at not in kinds and symbol not in ("am/pm", "a/p"):
            symbol = ""
        resolved.append(Token(symbol, text))
    return resolved


@cache
def _names(windows_locale: str) -> dict[str, list[str]]:
    """Months and weekdays by symbol, in the language that the format names, as in [$-407], or in English."""
    names = _ENGLISH | {symbol[:3]: [name[:3] for name in full] for symbol, full in _ENGLISH.items()}
    is_number = re.fullmatch("[0-9A-Fa-f]+", windows_locale)
    language = locale.windows_locale.get(int(windows_locale[-4:], 16), "") if is_number else windows_locale
    if language[:2] not in ("", "en", "x-"):
        from babel import Locale, localedata

        if localedata.exists(code := re.split("[-_,]", language)[0]):
            months, days = Locale(code).months["format"], Locale(code).days["format"]
            for symbol, table in (("mmm", months), ("ddd", days)):
                for suffix, width in (("", "abbreviated"), (symbol[0], "wide")):
                    names[symbol + suffix] = [name for _, name in sorted(table[width].items())]
    return names | {"mmmmm": [name[0] for name in names["mmmm"]]}
