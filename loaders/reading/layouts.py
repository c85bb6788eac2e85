"""Published data sets whose files have no header, each described as data."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """A file is in this layout when both its name and the start of its first row fit."""

    file_name: str
    first_row: bytes
    separator: str
    columns: tuple[str, ...]
    encoding: str = "utf-8"
    genre_flags: tuple[str, ...] = ()  # further columns of 0 or 1, which become one of names


_RATINGS = ("user_id", "item_id", "rating", "timestamp")
_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
_LAYOUTS = (
    # MovieLens 100K
    Layout(r"u\.data|u\w\.(base|test)", rb"\d+\t", "\t", _RATINGS),
    Layout(
        r"u\.item",
        rb"\d+\|",
        "|",
        ("item_id", "title", "release_date", "video_release_date", "imdb_url"),
        encoding="latin-1",
        genre_flags=tuple(_GENRES.split()),
    ),
    # MovieLens 1M
    Layout(r".*ratings.*\.dat", rb"\d+::", "::", _RATINGS),
    Layout(r".*movies.*\.dat", rb"\d+::", "::", ("item_id", "title", "genres"), encoding="latin-1"),
    # FilmTrust
    Layout(r".*ratings.*\.txt", rb"\d+ +\d+ ", " ", _RATINGS[:3]),
    Layout(r".*trust.*\.txt", rb"\d+ +\d+ ", " ", ("user_id", "trusted_id", "weight")),
)


def find_layout(file_name: str, data: bytes) -> Layout | None:
    for layout in _LAYOUTS:
        if re.fullmatch(layout.file_name, file_name) and re.match(rb"\s*" + layout.first_row, data):
            return layout
    return None
