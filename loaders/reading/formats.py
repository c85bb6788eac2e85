"""The field's published formats, each described as data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from graphrec.loaders.reading.roles import name_key


@dataclass(frozen=True)
class Format:
    name: str
    quoted: bool = True
    absent: str = ""  # a pattern for the catalogue values that stand for none
    sequences: frozenset[str] = frozenset()  # the columns whose values are separated by spaces


@dataclass(frozen=True)
class Layout:
    """A format with no header or quotes. The file's name and its first row must both fit."""

    format: Format
    file_name: str
    first_row: bytes
    separator: str
    columns: tuple[str, ...]
    encoding: str = "utf-8"
    genre_flags: tuple[str, ...] = ()  # further columns of 0 or 1, which become one of names


_NO_GENRES = r"\(no genres listed\)"
_PAGE_DEBRIS = r"(</?\w+>)+|<script.*|\.a-[\w-]+ ?\{.*|var aPageStart.*"
# A table with a header is in a format when it has all the columns of one of these groups.
_SIGNATURES = {
    Format("Amazon reviews (AWS)", quoted=False): (
        "marketplace customer_id review_id product_id product_parent star_rating",
    ),
    Format("Amazon reviews"): ("reviewerID asin overall", "user_id parent_asin rating"),
    Format("Amazon metadata", absent=_PAGE_DEBRIS): (
        "asin categories",
        "asin main_cat",
        "asin also_buy",
        "asin rank",
        "parent_asin main_category",
    ),
    Format("MovieLens CSV", absent=_NO_GENRES): ("movieId genres", "userId movieId timestamp"),
}
_RECBOLE_FIELD = re.compile(r"(.+):(token|float)(_seq)?$", re.IGNORECASE)
# RecBole marks prose as a sequence too, of words.
_PROSE = re.compile(r"title|name|description|text|review|summary", re.IGNORECASE)

_ML_100K = Format("MovieLens 100K")
_ML_1M = Format("MovieLens 1M or 10M", absent=_NO_GENRES)
_FILMTRUST = Format("FilmTrust")
_AMAZON_RATINGS = Format("Amazon ratings")
_RATINGS = ("user_id", "item_id", "rating", "timestamp")
_MOVIES = ("item_id", "title", "genres")
_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
_REVIEWER, _ASIN, _STARS = rb"A[0-9A-Z]{8,20},", rb"[0-9B][0-9A-Z]{9},", rb"[1-5]\.0,\d+\s"
_THREE = rb"\d+ +\d+ +\S+ *([\r\n]|$)"
_LAYOUTS = (
    Layout(_ML_100K, r"u\.data|u\w\.(base|test)", rb"([\d.]+\t){3}", "\t", _RATINGS),
    Layout(
        _ML_100K,
        r"u\.item",
        rb"\d+\|",
        "|",
        ("item_id", "title", "release_date", "video_release_date", "imdb_url"),
        encoding="latin-1",
        genre_flags=tuple(_GENRES.split()),
    ),
    Layout(_ML_1M, r".*ratings.*\.dat|r\w\.(train|test)", rb"([\d.]+::){3}", "::", _RATINGS),
    # 10M is in UTF-8, and differs from 1M in the genres of its first film.
    Layout(_ML_1M, r".*movies.*\.dat", rb"1::Toy Story \(1995\)::Adventure\|", "::", _MOVIES),
    Layout(_ML_1M, r".*movies.*\.dat", rb"\d+::", "::", _MOVIES, encoding="latin-1"),
    Layout(_FILMTRUST, r".*ratings.*\.txt", _THREE, " ", _RATINGS[:3]),
    Layout(_FILMTRUST, r".*trust.*\.txt", _THREE, " ", ("user_id", "trusted_id", "weight")),
    # The user comes first in 2014, and the item in 2018.
    Layout(_AMAZON_RATINGS, r".*\.csv", _REVIEWER + _ASIN + _STARS, ",", _RATINGS),
    Layout(
        _AMAZON_RATINGS,
        r".*\.csv",
        _ASIN + _REVIEWER + _STARS,
        ",",
        ("item_id", "user_id", "rating", "timestamp"),
    ),
)


def find_layout(file_name: str, data: bytes) -> Layout | None:
    for layout in _LAYOUTS:
        if re.fullmatch(layout.file_name, file_name) and re.match(rb"\s*" + layout.first_row, data):
            return layout
    return None


def find_format(header: Sequence[str], otherwise: str) -> tuple[Format, list[str]]:
    """The format that a header shows, and the names of its columns."""
    if fields := list(filter(None, map(_RECBOLE_FIELD.fullmatch, header))):
        sequences = frozenset(f[1] for f in fields if f[3] and not _PROSE.search(f[1]))
        atomic = Format("RecBole atomic file", sequences=sequences)
        return atomic, [_RECBOLE_FIELD.sub(r"\1", name) for name in header]
    keys = set(map(name_key, header))
    for format, groups in _SIGNATURES.items():
        if any(keys.issuperset(map(name_key, group.split())) for group in groups):
            return format, list(header)
    return Format(otherwise), list(header)
