"""The options of a read, what it reports, and the items' attributes among interactions."""

from pathlib import Path
from typing import Any

import pandas as pd
import pytest

from graphrec.errors import InputError
from graphrec.loaders.reading import (
    Reading,
    Understood,
    read_catalogue,
    read_feedback,
    read_interactions,
    read_interactions_with_items,
    read_lists,
    read_pairs,
    read_trust,
)


def saved(folder: Path, text: str, name: str = "a.csv", encoding: str = "utf-8") -> Path:
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def test_named_columns_and_the_finding(tmp_path: Path) -> None:
    path = saved(tmp_path, "Export\nKunde;Ware;score;type;text\na;007;high;x;Buy\n")
    names = {"user": "kunde", "item": "Ware", "rating": "none", "kind": "text", "liked": "gone"}
    reading = Reading(names)
    [row] = read_interactions(path, reading).fillna(-1).to_numpy().tolist()
    assert row == ["a", "007", -1, -1, "buy", "", "", "", -1, -1, ""]
    used = {"user": "Kunde", "item": "Ware", "kind": "text"}
    assert reading.findings == [
        Understood(str(path), "CSV, separated by ';'", 1, used, ["score", "type"], 0, [])
    ]


def test_the_item_column_of_a_catalogue() -> None:
    frame = pd.DataFrame({"sku": ["s"], "Ware": ["w"], "code": ["c"]})
    assert list(read_catalogue(frame, Reading({"item": "Ware"}))) == ["w"]
    assert list(read_catalogue(frame, Reading({"item": "elsewhere"}))) == ["s"]
    assert list(read_catalogue(frame, Reading({"item": "Ware", "catalogue_item": "code"}))) == ["c"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"buyer": "a"}}, "no column role 'buyer'"),
        ({"columns": {"rating": "stars"}}, "no column 'stars'.*--column rating=NAME"),
        ({"columns": {"user": "none"}}, "no column 'none' to be the user id"),
        ({"date_order": "dym"}, "no date order"),
        ({"encoding": "zip"}, "no encoding 'zip'"),
    ],
)
def test_bad_options(options: dict[str, Any], message: str) -> None:
    with pytest.raises(InputError, match=message):
        read_interactions(pd.DataFrame({"user": [1], "item": [2]}), Reading(**options))


@pytest.mark.parametrize(
    ("order", "day"), [("dmy", "2003-02-01"), ("mdy", "2003-01-02"), ("ymd", "2001-02-03")]
)
def test_date_order(order: str, day: str) -> None:
    frame = pd.DataFrame({"user": "a", "item": "b", "date": ["01/02/03", "2018-09-20"]})
    at = read_interactions(frame, Reading(date_order=order))["at"]
    assert at.tolist() == [pd.Timestamp(text).timestamp() * 1000 for text in (day, "2018-09-20")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be"])
def test_encoding(tmp_path: Path, encoding: str) -> None:
    path = saved(tmp_path, "user,item\né,€\n", encoding=encoding)
    assert read_pairs(path, Reading(encoding=encoding)).to_numpy().tolist() == [["é", "€"]]
    with pytest.raises(InputError, match="--encoding"):
        read_pairs(path)


LONG_ID = "x" * 1001
SKIPPED = [
    (
        read_interactions,
        "a.csv",
        f"user,item,rating,date\n,1,x,\na,1,2,\nb,2\nc,3,x,\nd,4,1,31/02/2018\n{LONG_ID},5,,\n",
        [2, 4, 5, 6, 7],
    ),
    (read_pairs, "a.jsonl", '{"user":\n{"user":"a","item":1}\n3\n{"user":[1],"item":1}', [1, 3, 4]),
    (read_feedback, "a.csv", "user,item,liked\nb,1,maybe\na,1,yes\n", [2]),
    (read_trust, "a.csv", "from,to,weight\nb,c,-1\na,b,1\n", [2]),
    (read_lists, "a.csv", "user,item,rank\na,1,x\na,1,1\na,1,2\n", [2, 4]),
]


@pytest.mark.parametrize(("read", "name", "text", "lines"), SKIPPED, ids=range(len(SKIPPED)))
def test_bad_rows_are_skipped(
    tmp_path: Path, read: Any, name: str, text: str, lines: list[int]
) -> None:
    path, reading = saved(tmp_path, text, name), Reading(skip_bad_rows=True)
    assert read(path, reading)["user_id"].to_dict() == {0: "a"}
    [found] = reading.findings
    assert (found.rows, found.skipped) == (1, len(lines))
    assert [fault.split(": ")[0] for fault in found.faults] == [f"{path}, line {n}" for n in lines]
    with pytest.raises(InputError, match="--skip-bad-rows"):
        read(path)


def test_conflicting_catalogue_rows_are_skipped_and_all_counted(tmp_path: Path) -> None:
    path = saved(tmp_path, "id,size\n1,S\n" + "1,M\n" * 30 + "Total,\n")
    reading = Reading(skip_bad_rows=True)
    assert read_catalogue(path, reading) == {"1": {"size": "S"}}
    assert (reading.findings[0].skipped, len(reading.findings[0].faults)) == (31, 20)


@pytest.mark.parametrize(
    ("rows", "order", "message"),
    [
        ("a,1,01/02/2018\nb,1,2018-01-01\n", None, "ambiguous.*--date-order"),
        ("a,1,20/02/2018\na,1,21/02/2018\na,1,02/20/2018\n", None, "unlike other rows"),
        ("a,1,01/02/2018\na,1,02/20/2018\n", "dmy", "contradicts --date-order dmy"),
        ('a,1,\nb,"2,\nc,3,\n', None, "a quoted cell"),
        ("a,1,soon\n", None, "only bad rows.*line 2"),
    ],
)
def test_faults_of_the_file_are_not_skipped(
    tmp_path: Path, rows: str, order: str | None, message: str
) -> None:
    path = saved(tmp_path, "user,item,date\n" + rows)
    with pytest.raises(InputError, match=message):
        read_interactions(path, Reading(date_order=order, skip_bad_rows=True))


def test_attributes_among_interactions_in_any_order() -> None:
    rows = [
        {
            "user": f"u{user}",
            "item": f"i{item}",
            "product_title": f"Hat &amp; {item}",
            "category": "ab"[user % 2],
            "neckline": "odd" if user == item == 0 else f"V{item % 3}",
            "title": f"Headline {user}",
            "occasion": "xyz"[user % 3],
            "shop": "the only one",
            "channel": f"c{item}",
            "weight": str(item),
        }
        for item in range(6)
        for user in range(10)
    ]
    expected = {
        f"i{n}": {"title": f"Hat & {n}", "category": "a", "neckline": f"V{n % 3}"} for n in range(6)
    }
    for ordered in (rows, rows[::-1]):
        reading = Reading()
        assert read_interactions_with_items(pd.DataFrame(ordered), reading)[1] == expected
        assert reading.findings[0].unused == ["title", "occasion", "shop", "channel", "weight"]


def test_one_users_repeats_do_not_make_an_attribute() -> None:
    rows = [{"user": n % 20, "item": n % 20, "town": f"t{n % 20}"} for n in range(100)]
    assert read_interactions_with_items(pd.DataFrame(rows))[1] == {}
