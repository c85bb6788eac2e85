"""Workbooks, the field's own formats, and the limits on what a file may hold."""

import bz2
import gzip
import lzma
import zipfile
from datetime import date, time
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
import pytest

from graphrec.errors import InputError
from graphrec.loaders.reading import Reading, limits, read_catalogue, read_interactions, read_pairs

DAY = 1_537_401_600_000.0  # 2018-09-20


def workbook(folder: Path, **sheets: list[list[Any]]) -> Path:
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def test_a_workbook(tmp_path: Path) -> None:
    orders = [
        ["Orders"],
        [],
        ["User", "SKU", "Stars", "Date", "Time"],
        ["007", 7, 4.5, date(2018, 9, 20), time(1), "a note"],
        [],
        ["NA", 8.0],
    ]
    path = workbook(tmp_path, Orders=orders, Items=[["sku", "name"], [7, "Hat"]])
    (tmp_path / "a.xlsx.gz").write_bytes(gzip.compress(path.read_bytes()))
    for source in (path, tmp_path / "a.xlsx.gz"):
        rows = read_interactions(source).iloc[:, :4].fillna(0).to_numpy().tolist()
        assert rows == [["007", "7", 4.5, DAY + 3_600_000], ["NA", "8", 0, 0]]
    assert read_catalogue(path) == {"7": {"title": "Hat"}}


def test_several_sheets_need_a_choice(tmp_path: Path) -> None:
    path = workbook(tmp_path, May=[["user", "item"], [1, 2]], June=[["user", "item"], [3, 4]])
    assert read_pairs(path, Reading(sheet="june")).to_numpy().tolist() == [["3", "4"]]
    for sheet in (None, "July"):
        with pytest.raises(InputError, match=r"--sheet one of: .*'May', 'June'"):
            read_pairs(path, Reading(sheet=sheet))


def test_ids_stored_as_numbers(tmp_path: Path) -> None:
    path = workbook(tmp_path, A=[["user", "item"], [1, 42], [1234567890123456, 1]])
    book = openpyxl.load_workbook(path)
    book["A"]["B2"].number_format = "0000"
    book.save(path)
    reading = Reading(skip_bad_rows=True)
    assert read_pairs(path, reading).to_numpy().tolist() == [["1", "0042"]]
    assert "row 3: user '1.234567890123456E+15' has lost digits" in reading.findings[0].faults[0]


AWS = "marketplace customer_id review_id product_id product_parent star_rating review_body"
USER, ASIN = "A1B2C3D4E5F6G7", "B000000001"


@pytest.mark.parametrize(
    ("name", "text", "review"),
    [
        ("a.tsv", f'{AWS}\nUS {USER} R1 {ASIN} 9 4 "Big"!\n'.replace(" ", "\t"), '"Big"!'),
        ("a.inter", f"user_id:token\titem_id:token\trating:float\n{USER}\t{ASIN}\t4\n", ""),
        ("ratings_Toys.csv", f"{USER},{ASIN},4.0,1537401600\n", ""),
        ("Toys.csv", f"{ASIN},{USER},4.0,1537401600\n", ""),
    ],
)
def test_published_interactions(tmp_path: Path, name: str, text: str, review: str) -> None:
    (tmp_path / name).write_text(text)
    frame = read_interactions(tmp_path / name)[["user_id", "item_id", "rating", "review"]]
    assert frame.to_numpy().tolist() == [[USER, ASIN, 4, review]]


@pytest.mark.parametrize(
    ("name", "text", "attributes"),
    [
        (
            "meta.json",
            "{'asin': '2', 'title': \"Kid's\", 'categories': [['A', 'B']]}\n",
            {"title": "Kid's", "categories": ["A", "B"]},
        ),
        (
            "meta.json",
            '{"asin": "2", "title": "<span class=\\"a\\"", "main_cat": ["A", "</span>"]}\n' * 2,
            {"title": None, "main_cat": ["A"]},
        ),
        (
            "movies.csv",
            "movieId,title,genres\n2,<3 <b>x</b>,(no genres listed)\n",
            {"title": "<3 <b>x</b>", "genres": None},
        ),
        (
            "movies.dat",
            "1::Toy Story (1995)::Adventure|Comedy\n2::Café::(no genres listed)\n",
            {"title": "Café", "genres": None},
        ),
        (
            "a.item",
            "item_id:token\tmovie_title:token_seq\tclass:token_seq\ttags:token_seq\n"
            "2\t\"Big\" Day\tDrama Children's\t'A b', 'C'\n",
            {"title": '"Big" Day', "class": ["Drama", "Children's"], "tags": ["A b", "C"]},
        ),
    ],
)
def test_published_catalogues(tmp_path: Path, name: str, text: str, attributes: object) -> None:
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert read_catalogue(tmp_path / name)["2"] == attributes


def test_a_python_literal_is_never_run(tmp_path: Path) -> None:
    (tmp_path / "a.json").write_text("{'asin': str(1)}\n")
    with pytest.raises(InputError, match=r"line 1: .* neither JSON nor a Python literal"):
        read_catalogue(tmp_path / "a.json")


def test_files_that_unpack_too_far(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    title = "x" * 30_000
    text = ("id,title\n" + f"1,{title}\n" * 200).encode()
    for suffix, module in {"gz": gzip, "bz2": bz2, "xz": lzma}.items():
        (tmp_path / f"a.csv.{suffix}").write_bytes(module.compress(text))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", text)
    pd.DataFrame({"id": 1, "title": [title] * 200}).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"id": 1, "title": [[title]] * 200}).to_parquet(tmp_path / "lists.parquet")
    workbook(tmp_path, A=[["id", "title"], *[[1, title]] * 200])
    for path in tmp_path.iterdir():
        assert read_catalogue(path) == {"1": {"title": title}}
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 2**20)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="unpacks to over"):
            read_catalogue(path)


@pytest.mark.parametrize(
    ("name", "form"), [("a.csv", "id,note\n1,%s\n"), ("a.json", '{"id": 1, "note": "%s"}')]
)
def test_the_longest_cell(tmp_path: Path, name: str, form: str) -> None:
    (tmp_path / name).write_text(form % ("x" * (limits.LONGEST_CELL + 1)))
    with pytest.raises(InputError, match=r"line \d: .* the limit for a cell"):
        read_catalogue(tmp_path / name, Reading(skip_bad_rows=True))


def test_the_deepest_nesting(tmp_path: Path) -> None:
    def nested(depth: int) -> Path:
        (tmp_path / "a.json").write_text(f'{{"id": 1, "a": {"[" * depth}2{"]" * depth}}}')
        return tmp_path / "a.json"

    assert read_catalogue(nested(limits.DEEPEST - 1)) == {"1": {"a": ["2"]}}
    endless: list[object] = []
    endless.append(endless)
    for source in (nested(limits.DEEPEST), pd.DataFrame({"id": [1, 2], "a": [endless, "b"]})):
        with pytest.raises(InputError, match="nested over 100"):
            read_catalogue(source)
