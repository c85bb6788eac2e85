"""Interactions, pairs and lists, from every format and as people save them."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from graphrec.errors import InputError
from graphrec.loaders.reading import read_interactions, read_lists, read_pairs

Write = Callable[..., Path]

DAY = 1_537_401_600_000.0  # 2018-09-20
HEADER = "user_id,item_id,rating,date,review\n"
ROWS = '007,A1,4.5,2018-09-20,"Fits, très chic"\nNA,0042,,,\n'
CLEAN = HEADER + ROWS
EXPECTED = pd.DataFrame(
    {
        "user_id": ["007", "NA"],
        "item_id": ["A1", "0042"],
        "rating": [4.5, np.nan],
        "at": [DAY, np.nan],
        "kind": "",
        "event_id": "",
        "review": ["Fits, très chic", ""],
        "order_id": "",
        "quantity": np.nan,
        "price": np.nan,
        "list_id": "",
    }
)
SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "empty rows": "\n" + HEADER + ",,,,\n \n" + ROWS + "\n\n",
    "title": "User item ratings\nExported, by hand\n\n" + CLEAN,
    "padded title": "Orders,,,,\n,,,,\n" + CLEAN,
    "repeated header": CLEAN.replace("NA,", HEADER + "NA,"),
    "trailing separators": HEADER + ROWS.replace("\n", ",\n"),
    "other names": " Customer ID,movieId,Stars (1-5),T_DAT,reviewText\n" + ROWS,
    "padding": HEADER + ' 007 , A1 , 4.5 , 2018-09-20 , "Fits, très chic" \nNA , 0042 , , , \n',
    "absent as words": CLEAN.replace("0042,,", "0042,NULL,n/a"),
    "semicolons": HEADER.replace(",", ";") + "007;A1;4,5;20.09.2018;Fits, très chic\nNA;0042;;;\n",
    "tabs": HEADER.replace(",", "\t") + "007\tA1\t4.5\t20180920\tFits, très chic\nNA\t0042\t\t\t\n",
    "bars": "user id|item id|rating|date|review\n007|A1|4.5|1537401600|Fits, très chic\nNA|0042|||",
}


@pytest.fixture
def write(tmp_path: Path) -> Write:
    def save(content: str | bytes, name: str = "orders.csv") -> Path:
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it(write: Write, form: str) -> None:
    assert_frame_equal(read_interactions(write(SAVED_AS[form])), EXPECTED)


def test_every_format_gives_the_same_table(write: Write, tmp_path: Path) -> None:
    frame = EXPECTED.assign(at=pd.to_datetime(["2018-09-20", ""]))
    frame.to_parquet(tmp_path / "a.parquet")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("export/orders.csv", CLEAN)
    for path in (
        tmp_path / "a.parquet",
        tmp_path / "a.zip",
        write(frame.to_json(orient="records", lines=True, date_format="iso"), "a.jsonl"),
        write(EXPECTED.to_json(orient="records", indent=2), "a.JSON"),
        write(gzip.compress(CLEAN.encode()), "a.csv.gz"),
        write(bz2.compress(CLEAN.encode()), "a.csv.bz2"),
        write(lzma.compress(CLEAN.encode()), "a.csv.xz"),
    ):
        assert_frame_equal(read_interactions(path), EXPECTED)
    for same in (frame, frame.astype(object), frame.astype("category"), frame.convert_dtypes()):
        assert_frame_equal(read_interactions(same), EXPECTED)
    assert_frame_equal(read_interactions(frame.convert_dtypes(dtype_backend="pyarrow")), EXPECTED)


@pytest.mark.parametrize(
    ("name", "text", "at"),
    [
        ("u.data", "196\t242\t3\t1537401600\n", DAY),
        ("u1.base", "196\t242\t3\t1537401600\n", DAY),
        ("ratings.dat", "196::242::3::1537401600\n", DAY),
        ("ratings.txt", "196 242 3\r\n", 0),
        ("ratings.txt", "item user rating\n242 196 3\n", 0),
    ],
)
def test_published_layouts(write: Write, name: str, text: str, at: float) -> None:
    frame = read_interactions(write(text, name)).fillna({"at": 0})
    assert frame.iloc[:, :4].to_numpy().tolist() == [["196", "242", 3, at]]


def test_rows_keep_their_order_and_repeats(write: Write) -> None:
    path = write("user,item,Event Type,event_id\nb,1,View,09\na,2,cart,\nb,1,View,09\n")
    rows = read_interactions(path)[["user_id", "kind", "event_id"]].to_numpy().tolist()
    assert rows == [["b", "view", "09"], ["a", "cart", ""], ["b", "view", "09"]]


def test_a_quoted_cell_may_hold_lines_and_quotes(write: Write) -> None:
    path = write('user,item,review\na,1,"one\n\n""two"" , three"\nb,2,a 12" heel\n')
    assert read_interactions(path)["review"].tolist() == ['one\n\n"two" , three', 'a 12" heel']


def test_numeric_ids_become_their_digits(write: Write, tmp_path: Path) -> None:
    big = 2**63 - 1
    table = pa.table({"user_id": [big, 1], "item_id": [7.0, 7.5], "event_id": [big, None]})
    pq.write_table(table, tmp_path / "a.parquet")
    lines = f'{{"user":{big},"item":7.0,"event_id":{big}}}\n{{"user":"1","item":7.5}}'
    for path in (tmp_path / "a.parquet", write(lines, "a.jsonl")):
        rows = read_interactions(path)[["user_id", "item_id", "event_id"]].to_numpy().tolist()
        assert rows == [[str(big), "7", str(big)], ["1", "7.5", ""]]


def test_ids_that_are_equal_as_numbers_stay_apart(write: Write) -> None:
    pairs = read_pairs(write("user,item,rating\n7.0,x,?\n7,x,?\n007,x,?\n"))
    assert pairs.to_dict("list") == {"user_id": ["7.0", "7", "007"], "item_id": ["x"] * 3}


def test_the_given_frame_is_unchanged_and_not_shared() -> None:
    mine = pd.DataFrame({"User": [" a", "b"], "Item": [1, 2], "Rating": [1.0, 2.0]}, [5, 5])
    before = mine.copy()
    frame = read_interactions(mine)
    frame.loc[0, "rating"] = 9.0
    frame.loc[0, ["user_id", "kind"]] = "z"
    assert_frame_equal(mine, before)
    assert frame["review"].tolist() == ["", ""]


def test_the_better_name_wins(write: Write) -> None:
    pairs = read_pairs(write("customer_id,user_id,asin,parent_asin\na,b,c,d\n"))
    assert pairs.to_numpy().tolist() == [["b", "d"]]


BAD_FILES: list[tuple[str, str | bytes, str]] = [
    ("a.csv", "", "no data rows"),
    ("a.csv", HEADER, "no data rows"),
    ("a.json", "[]", "no data rows"),
    ("a.csv", "who,item\na,1\n", "no user id column.*'who', 'item'.*customer_id"),
    ("pairs.txt", "2 966 1\n", "has no header.*user id"),
    ("a.csv", "user,movie_id,book_id\na,1,2\n", "'movie_id' and 'book_id' could each be"),
    ("a.csv", "user,item,rating,Rating\na,1,2,3\n", "could each be the rating"),
    ("a.csv", "Title\n\nuser,item\n\na,1\nb, \n", "line 6: item '' is empty"),
    ("a.csv", 'user,item,rating,text\na,1,2,"x\ny"\nb,2,good,\n', "line 4: rating 'good' is not a"),
    ("a.csv", "user,item,rating\na,1,inf\n", "line 2: rating 'inf' is infinite"),
    ("a.csv", "user;item;rating\na;1;1,234\n", "'1,234' could be a decimal or thousands"),
    ("a.csv", "user;item;rating\na;1;1,5\na;2;1.234\n", "'1.234' could be a decimal or"),
    ("a.csv", "user,item,rating\na,1,4,5\n", "line 2: 'a,1,4,5' has 4 cells, not 3"),
    ("a.csv", "user,item,rating\na,1,4\nb,2", "line 3: 'b,2' has 2 cells, not 3"),
    ("a.csv", 'user,item,text\na,1,"open\nb,2,x\n', "line 2: a quoted cell"),
    ("a.csv", 'user,item,text\na,1,"open\nb,2,"x"\n', "line 2: a quoted cell"),
    ("a.csv", 'user,item,text\na,1,x\nb,2,"cut of', "line 3: a quoted cell"),
    ("a.csv", 'user,item\na,"1"2\n', "line 2: a quoted cell"),
    ("a.csv", "user,item\na,1\nb,1.23457E+11\n", "line 3: .* has lost digits"),
    ("a.jsonl", '{"user": 1.2345678901234568e+18, "item": 1}', "line 1: .* has lost digits"),
    ("a.csv", "user,item\na,1\né,2\n".encode("cp1252"), "line 3: .* not UTF-8"),
    ("a.csv", CLEAN.encode("utf-16"), "not UTF-8"),
    ("a.csv", "user,item\na,1\n".encode("utf-16-le"), "not UTF-8"),
    ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "cannot be unpacked"),
    ("a.zip", CLEAN, "cannot be unpacked"),
    ("a.parquet", CLEAN, "not readable Parquet"),
    ("a.xlsx", b"PK", "workbook"),
    ("a.jsonl", '{"user": 1, "item": 2}\n\n{"user": 1,}', "line 3: not JSON"),
    ("a.jsonl", '{"user": 1, "item": 2}\n\n{"user": 1}', "line 3: item .* is empty"),
    ("a.jsonl", '{"user": 1, "item": [2, 3]}', "several values"),
    ("a.jsonl", '{"user": 1, "item": 2, "item": 3}', "'item' has two values"),
    ("a.jsonl", '{"user": 1, "item": "\\ud83d"}', "not UTF-8"),
    ("a.jsonl", '{"user": 1, "item": 2, "rating": true}', "not a number"),
    ("a.json", "[1]", "record 1: '1' is no object"),
    ("a.json", "[" * 5000, "line 1"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD_FILES, ids=[b[2] for b in BAD_FILES])
def test_a_bad_file_is_named_with_the_cause(
    write: Write, name: str, content: str | bytes, message: str
) -> None:
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_interactions(write(content, name))


@pytest.mark.parametrize(
    ("users", "message"),
    [
        ([None, None], "row 1: user .* is empty"),
        ([2.0**60, 1.0], "row 1: .* lost digits"),
        (np.array([1, 2**25], np.float32), "row 2: .* lost digits"),
    ],
)
def test_a_bad_frame(users: list[float], message: str) -> None:
    with pytest.raises(InputError, match=message):
        read_interactions(pd.DataFrame({"user": users, "item": "x"}))


def test_what_is_not_a_local_file(tmp_path: Path) -> None:
    for source, message in (
        (tmp_path / "none.csv", "does not exist"),
        (tmp_path, "is a folder"),
        ((tmp_path / "none.csv").as_uri(), "is a URL"),
    ):
        with pytest.raises(InputError, match=message):
            read_interactions(source)


@pytest.mark.parametrize(
    ("text", "ranks"),
    [
        ("user,item\na,1\nb,1\na,2\n", [1, 1, 2]),
        ("user,item,score\na,1,-1e-3\nb,1,0\na,2,10\na,3,10\n", [3, 1, 1, 2]),
        ("user;item;score\na;1;1,234\na;2;2,5\n", [2, 1]),
        ("user,item,rank,score\na,1,5,9\nb,1,1,0\na,2,1,0\n", [5, 1, 1]),
        ("user,item,rank\na,1,1\nb,1,0\na,2,0\n", [2, 1, 1]),
    ],
)
def test_ranks(write: Write, text: str, ranks: list[int]) -> None:
    lists = read_lists(write(text))
    assert list(lists.columns) == ["user_id", "item_id", "rank"]
    assert lists["rank"].dtype == np.int64
    assert lists["rank"].tolist() == ranks


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item\na,1\na,1\n", "line 3: item '1' is in this user's list twice"),
        ("user,item,rank\na,1,1\na,2,1\n", "line 3: rank '1' is in this user's list twice"),
        ("user,item,rank\na,1,0.5\n", "not a place in a list"),
        ("user,item,score\na,1,\n", "score '' is empty"),
    ],
)
def test_bad_lists(write: Write, text: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        read_lists(write(text))


@given(st.lists(st.text('a ,;"\n\r\té', max_size=6), min_size=1, max_size=4), st.booleans())
@settings(deadline=None, max_examples=50)
def test_any_text_that_pandas_writes_comes_back(
    tmp_path_factory: pytest.TempPathFactory, reviews: list[str], ragged: bool
) -> None:
    path = tmp_path_factory.getbasetemp() / "written.csv"
    reviews = [review.replace("\r", "\r\n") for review in reviews]
    text = pd.DataFrame({"user": "u", "review": reviews, "item": "i"}).to_csv(index=False)
    path.write_bytes((text + " \n" * ragged).encode())
    expected = [review.strip().replace("\r\n", "\n") for review in reviews]
    assert read_interactions(path)["review"].tolist() == expected
