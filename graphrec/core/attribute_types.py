"""The types of a catalogue's columns, and its texts as numbers, dates and booleans.

Outside the graph a date is ISO 8601 text, so that attributes are always valid JSON.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, time
from typing import Any

Value = str | list[str] | int | float | bool | None
Values = dict[str, Value]

INTEGER, FLOAT, BOOLEAN, DATE, DATETIME = "integer", "float", "boolean", "date", "datetime"

# The share of a column's values that must fit its type. Prices may often say "on request".
_FITTING, _FITTING_PRICES = 0.95, 0.5
_ABSENT = frozenset({"na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "-"})
_TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_FLAGS = _TRUTHS | {"1": True, "0": False}

_CODE_NAME = re.compile(
    r"(\b(ids?|no|nr|number|key)|\b(item|product|user|movie|group|parent|imdb|tmdb)id|codes?)$"
    r"|\b(skus?|asin|isbn\d*|gtin\d*|ean\d*|upc|mpn|zip|phone|handle|parent|version|model)\b"
)
_PRICE_NAME = re.compile(r"price|\b(cost|msrp|rrp)\b")
_FLAG_NAME = re.compile(r"^(is|has)[ _]|\?$")

_CURRENCY = (
    r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫฿₴₦₱]|kr\.?|zł|Kč|Rs\.?|USD|EUR|GBP|JPY|CNY|INR|CAD|AUD|NZD|CHF|SEK"
    r"|NOK|DKK|PLN|CZK|HUF|RON|BGN|RUB|UAH|TRY|BRL|MXN|ARS|CLP|COP|ZAR|KRW|SGD|HKD|TWD|THB|IDR"
    r"|MYR|PHP|VND|AED|SAR|ILS|EGP|NGN|PKR"
)
_AMOUNT = re.compile(
    rf"(?P<sign>[+-]?)(?P<before>{_CURRENCY})?\s*(?P<digits>[\d.,][\d.,\s'\u2019eE+-]*?)"
    rf"\s*(?P<after>{_CURRENCY})?"
)
# No leading zeros, and no more digits than a float holds: those are codes.
_WITH_POINT = re.compile(r"(0|[1-9]\d{0,14}|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)?(\.\d+(e[+-]?\d+)?)?")
_WITH_COMMA = re.compile(r"(0|[1-9]\d{0,14}|[1-9]\d{0,2}(\.\d{3})+)?(,\d+)?")
_SPACED_THOUSANDS = re.compile(r"[\s'\u2019](?=\d{3}\b)")
_PADDED = re.compile(r"0\d+")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_EPOCH_NAME, _EPOCH = re.compile(r"timestamp|[ _]at$"), re.compile(r"\d{1,10}(\.\d+)?|\d{13}")
_MAYBE_DAY = re.compile(r"\d{4}/.{3,14}|[\w./, -]{4,14}\d{4}( [\d:]{4,8})?")
_DAY_FORMATS = (
    *("%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)


def column_types(items: Collection[Mapping[str, Value]], names: Iterable[str]) -> dict[str, str]:
    """The types of those of these columns that are not text."""
    found = {name: _column_type(name, [item.get(name) for item in items]) for name in names}
    return {name: kind for name, kind in found.items() if kind}


def apply_types(items: Collection[Values], types: Mapping[str, str]) -> None:
    """Convert texts in place. One that does not fit stays, and a currency is kept beside it."""
    for name, kind in types.items():
        texts = {text for item in items if isinstance(text := item.get(name), str)}
        has_commas = kind in (INTEGER, FLOAT) and any(map(_shows_decimal_comma, texts))
        iso = _iso_spellings(name, texts) if kind in (DATE, DATETIME) else {}
        converted = {text: _converted(iso.get(text, text), kind, has_commas) for text in texts}
        for item in items:
            if isinstance(text := item.get(name), str):
                item[name], currency = converted[text]
                if currency:
                    item[f"{name}_currency"] = currency


def as_text(value: Value) -> str | list[str] | None:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, int | float) else value


def as_property(value: Value, kind: str | None) -> Any:
    """A value as the graph holds it."""
    if kind in (DATE, DATETIME) and isinstance(value, str) and (moment := _moment(value)):
        return moment.date() if kind == DATE else moment.astimezone(UTC)
    return value


def from_property(value: Any) -> Value:
    plain: Value = value.to_native().isoformat() if hasattr(value, "to_native") else value
    return plain


def _column_type(name: str, cells: list[Value]) -> str | None:
    words = re.sub(r"[\W_]+", " ", name).strip()
    if _CODE_NAME.search(words) or any(isinstance(cell, list) for cell in cells):
        return None
    counts = Counter(str(cell) for cell in cells if cell is not None)
    texts = [text for text in counts if text.lower() not in _ABSENT]
    if not texts or any(map(_PADDED.fullmatch, texts)):
        return None
    truths = _FLAGS if _FLAG_NAME.search(name) else _TRUTHS
    if all(text.lower() in truths for text in texts):
        return BOOLEAN
    is_price = bool(_PRICE_NAME.search(words))
    enough = (_FITTING_PRICES if is_price else _FITTING) * sum(counts[text] for text in texts)
    iso = _iso_spellings(name, texts)
    moments = {text: moment for text in texts if (moment := _moment(iso.get(text, text)))}
    if sum(counts[text] for text in moments) >= enough:
        has_clock = any(at.time() != time() or at.utcoffset() for at in moments.values())
        return DATETIME if has_clock else DATE
    amounts = {text: amount for text in texts if (amount := _amount(text, False))}
    if sum(counts[text] for text in amounts) >= enough:
        is_whole = all(isinstance(number, int) and not unit for number, unit in amounts.values())
        return INTEGER if is_whole and not is_price else FLOAT
    return None


def _converted(text: str, kind: str, has_commas: bool) -> tuple[Value, str | None]:
    """The value, and its currency."""
    if text.lower() in _ABSENT:
        return None, None
    if kind == BOOLEAN:
        return _FLAGS.get(text.lower(), text), None
    if kind in (DATE, DATETIME):
        moment = as_property(text, kind)
        return moment if isinstance(moment, str) else moment.isoformat(), None
    if not (amount := _amount(text, has_commas)):
        return text, None
    number, currency = amount
    is_whole = kind == INTEGER and number == int(number) and abs(number) < 2**53
    return int(number) if is_whole else float(number), currency


def _iso_spellings(name: str, texts: Collection[str]) -> dict[str, str]:
    """Dates in other forms. 01/02/2024 stays text unless other values show which is the day."""
    if _EPOCH_NAME.search(name) and any(len(text) > 8 and _EPOCH.fullmatch(text) for text in texts):
        seconds = {text: float(text) for text in texts if _EPOCH.fullmatch(text)}
        return {
            text: datetime.fromtimestamp(at / 1000 if at >= 1e10 else at, UTC).isoformat()
            for text, at in seconds.items()
        }
    days = [text for text in texts if _MAYBE_DAY.fullmatch(text)]
    readings = [_read_days(days, format) for format in _DAY_FORMATS]
    most = max(readings, key=len)
    if any(other.keys() == most.keys() and other != most for other in readings):
        return {}
    return {text: day for reading in (*readings, most) for text, day in reading.items()}


def _read_days(texts: list[str], format: str) -> dict[str, str]:
    days = {}
    for text in texts:
        clock = ("", " %H:%M", " %H:%M:%S")[min(text.count(":"), 2)]
        with suppress(ValueError):
            days[text] = datetime.strptime(text, format + clock).replace(tzinfo=UTC).isoformat()
    return days


def _moment(text: str) -> datetime | None:
    """A time that names no zone is in UTC."""
    if not _ISO_DAY.match(text):
        return None
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        moment.astimezone(UTC)  # which overflows in the years 1 and 9999
    except OverflowError, ValueError:
        return None
    return moment


def _amount(text: str, has_commas: bool) -> tuple[int | float, str | None] | None:
    """1,299 and 1.299 read either way, so the column's other values decide."""
    if len(text) > 40 or not (parts := _AMOUNT.fullmatch(text)):
        return None
    digits = _SPACED_THOUSANDS.sub("", parts["digits"]).lower()
    fits_point = _WITH_POINT.fullmatch(digits)
    if _WITH_COMMA.fullmatch(digits) and (has_commas or parts["after"] == "€" or not fits_point):
        digits = digits.replace(".", "").replace(",", ".")
    elif fits_point:
        digits = digits.replace(",", "")
    else:
        return None
    number = (float if "." in digits else int)(parts["sign"] + digits)
    return (number, parts["after"] or parts["before"]) if math.isfinite(number) else None


def _shows_decimal_comma(text: str) -> bool:
    digits = parts["digits"] if len(text) <= 40 and (parts := _AMOUNT.fullmatch(text)) else ""
    digits = _SPACED_THOUSANDS.sub("", digits)
    return bool(_WITH_COMMA.fullmatch(digits) and not _WITH_POINT.fullmatch(digits))
