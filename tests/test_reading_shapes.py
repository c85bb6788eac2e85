"""Tables with no header, adjacency lists, quotes in TSV, and a workbook's error cells."""

from pathlib import Path

import openpyxl
import pytest

from graphrec.errors import InputError
from graphrec.loaders.reading import Reading, read_catalogue, read_pairs, read_trust

BY_POSITION = {"user": "1", "item": "2"}
HEADERLESS = {
    "numbers": [["7", "40", "3"], ["8", "41", "5"]],
    "the positions themselves": [["1", "2"], ["2", "1"], ["1", "2"]],
    "one row": [["7", "40"]],
    "codes": [["u1", "i1"], ["u22", "i7"]],
    "hashes": [["b80344d063b5", "hat"], ["85c1f87fea95", "cap"]],
    "addresses": [["ann@a.example", "hat"], ["bob@b.example", "cap"]],
    "a word that recurs": [["ann", "hat"], ["bob", "hat"]],
    "a word for a missing number": [["7", "40", "NULL"], ["8", "41", "5"]],
    "a usual name among the values": [["7", "40", "book"], ["8", "41", "movie"], ["9", "4", "x"]],
}


def saved(folder: Path, text: str, name: str = "a.txt") -> Path:
    (folder / name).write_text(text)
    return folder / name


def pairs(path: Path, columns: dict[str, str] | None = None) -> list[list[str]]:
    return read_pairs(path, Reading(columns or {})).to_numpy().tolist()


def workbook(folder: Path, rows: list[list[str]]) -> Path:
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


@pytest.mark.parametrize("separator", ["\t", ",", ";", "|", " ", "::", None])
@pytest.mark.parametrize("kind", HEADERLESS)
def test_the_first_row_is_never_lost(tmp_path: Path, kind: str, separator: str | None) -> None:
    rows = HEADERLESS[kind]
    if separator:
        path = saved(tmp_path, "\n".join(map(separator.join, rows)))
    else:
        path = workbook(tmp_path, rows)
    assert pairs(path, BY_POSITION) == [row[:2] for row in rows]
    values = {"user": rows[0][0], "item": rows[0][1]}
    for columns in [{}] if values == BY_POSITION else [{}, values]:
        with pytest.raises(InputError, match=r"has no header.*--column user=1 --column item=2"):
            pairs(path, columns)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ann,hat\nbob,cap\n", [["ann", "hat"], ["bob", "cap"]]),
        ("user,item\nbob,cap\n", [["bob", "cap"]]),
        ("kunde,ware\n7,40\n", [["7", "40"]]),
        ("# A graph, directed\n% 2 edges\n\n0  1 \n0  2 \n", [["0", "1"], ["0", "2"]]),
        ("#1001,7\n#1002,8\n", [["#1001", "7"], ["#1002", "8"]]),
        ("1|Hat, red\n2|Cap\n3|Bag", [["1", "Hat, red"], ["2", "Cap"], ["3", "Bag"]]),
    ],
)
def test_positions(tmp_path: Path, text: str, expected: list[list[str]]) -> None:
    assert pairs(saved(tmp_path, text), BY_POSITION) == expected


def test_a_header_may_hold_a_number(tmp_path: Path) -> None:
    path = saved(tmp_path, "kunde,ware,2020\n7,40,3\n")
    assert pairs(path, {"user": "kunde", "item": "2020"}) == [["7", "3"]]


def test_a_position_among_interactions_is_not_one_in_the_catalogue(tmp_path: Path) -> None:
    path = saved(tmp_path, "id,title\n40,Hat\n")
    assert read_catalogue(path, Reading(BY_POSITION)) == {"40": {"title": "Hat"}}
    columns = BY_POSITION | {"catalogue_item": "1", "title": "2"}
    path = saved(tmp_path, "40,Hat\n")
    assert read_catalogue(path, Reading(columns)) == {"40": {"title": "Hat"}}


@pytest.mark.parametrize("columns", [{}, BY_POSITION])
@pytest.mark.parametrize("separator", [" ", "\t"])
def test_an_adjacency_list(tmp_path: Path, separator: str, columns: dict[str, str]) -> None:
    path = saved(tmp_path, "0 12 11 \n1\n\n2 11\n3 13 14 15\n".replace(" ", separator))
    expected = [["0", "12"], ["0", "11"], ["2", "11"], ["3", "13"], ["3", "14"], ["3", "15"]]
    assert pairs(path, columns) == expected


def test_an_adjacency_list_that_is_said_to_be_one(tmp_path: Path) -> None:
    path = saved(tmp_path, "ann,bob,cy\nbob,cy,ann\n")
    expected = [["ann", "bob"], ["ann", "cy"], ["bob", "cy"], ["bob", "ann"]]
    assert pairs(path, {"user": "1", "item": "2-"}) == expected
    trust = read_trust(path, Reading({"truster": "1", "trusted": "2-"}))
    assert trust.iloc[:, :2].to_numpy().tolist() == sorted(expected)


@pytest.mark.parametrize("text", ["1 40 3\n2 41\n3 42 5\n", "1 40 3\n1 41\n2 42 5 9\n"])
def test_ratings_with_gaps_are_no_adjacency_list(tmp_path: Path, text: str) -> None:
    with pytest.raises(InputError, match=r"line 2: .* has 2 cells, not 3"):
        pairs(saved(tmp_path, text), BY_POSITION)


@pytest.mark.parametrize("header", ["id\tname", "item_id:token\ttitle:token"])
@pytest.mark.parametrize(
    ("cells", "titles"),
    [
        (['"Slim" Otto', '"Heroes"'], None),
        (['"Never closed', "Hat"], None),
        (['"Opened', "Hat", 'Vinyl 12"'], None),
        (['"14"" Chain"', '"Two\nlines"', '"A\ttab"'], ['14" Chain', "Two\nlines", "A\ttab"]),
    ],
)
def test_quotes_in_a_tsv(
    tmp_path: Path, header: str, cells: list[str], titles: list[str] | None
) -> None:
    path = saved(tmp_path, "\n".join([header, *(f"{n}\t{cell}" for n, cell in enumerate(cells))]))
    assert [item["title"] for item in read_catalogue(path).values()] == (titles or cells)


def test_a_quoted_tsv_that_is_cut_short(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="line 3: a quoted cell"):
        read_catalogue(saved(tmp_path, 'id\tname\n1\t"14"" Chain"\n2\t"Cut'))


def test_a_cell_longer_than_the_csv_module_takes_by_default(tmp_path: Path) -> None:
    title = "x" * 200_000
    assert read_catalogue(saved(tmp_path, f"id,title\n1,{title}\n")) == {"1": {"title": title}}


def test_error_cells(tmp_path: Path) -> None:
    rows = [["1", "Hat", "#DIV/0!"], ["#N/A", "Cap", "A"], ["3", "#REF!", "A"], ["4", "#N/A", "A"]]
    reading = Reading(skip_bad_rows=True)
    items = read_catalogue(workbook(tmp_path, [["id", "title", "brand"], *rows]), reading)
    assert items == {"1": {"title": "Hat", "brand": None}, "4": {"title": None, "brand": "A"}}
    first, second = reading.findings[0].faults
    assert "row 3: id '#N/A' is a spreadsheet's error" in first
    assert "row 4: title '#REF!' is a spreadsheet's error" in second


@pytest.mark.parametrize(
    "comments",
    [
        "# Votes\n# An edge means that one user voted, for an item or not\n# From\tTo\n",
        "% bip unweighted\n% 2 1 2\n",
        "# a remark\n" * 40,
    ],
)
def test_comments_are_no_header(tmp_path: Path, comments: str) -> None:
    path = saved(tmp_path, comments + "7\t40\n7\t41\n")
    assert pairs(path, BY_POSITION) == [["7", "40"], ["7", "41"]]
    with pytest.raises(InputError, match=r"has no header.*first row is '7', '40'"):
        pairs(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [("ratings.txt", "7 40 3 881250949\n"), ("ratings.dat", "7::40::3\n"), ("u.data", "7\t40\n")],
)
def test_a_published_name_on_other_columns(tmp_path: Path, name: str, text: str) -> None:
    assert pairs(saved(tmp_path, text, name), BY_POSITION) == [["7", "40"]]


@pytest.mark.parametrize("text", ["1,Hat,movie\n2,Cap,x\n", "A1,Hat,\nA2,Cap,movie\nA3,Bag,x\n"])
def test_a_value_that_is_a_usual_name_makes_no_header(tmp_path: Path, text: str) -> None:
    items = read_catalogue(saved(tmp_path, text), Reading({"catalogue_item": "1", "title": "2"}))
    assert [item["title"] for item in items.values()][:2] == ["Hat", "Cap"]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("0\t1 2 3\n1\t4\n2\t5 6\n", {}),
        ("0\t1,2,3\n1\t4\n2\t5,6\n", {}),
        ("0,1,2,3\n1,4\n2,5,6\n", {}),
        ("user,a,b,c\n0,1,2,3\n1,4,,\n2,5,6,\n", {"item": "2-"}),
        ("user,items\n0,1 2 3\n1,4\n2,5 6\n", {"item": "2-"}),
    ],
)
def test_other_adjacency_lists(tmp_path: Path, text: str, columns: dict[str, str]) -> None:
    found = pairs(saved(tmp_path, text), columns)
    assert list(map("".join, found)) == ["01", "02", "03", "14", "25", "26"]


def test_an_adjacency_list_in_a_sheet(tmp_path: Path) -> None:
    path = workbook(tmp_path, [["user", "items"], ["ann", "hat", "cap"], ["bob", "bag"]])
    assert pairs(path, {"item": "2-"}) == [["ann", "hat"], ["ann", "cap"], ["bob", "bag"]]


def test_an_adjacency_list_of_trust(tmp_path: Path) -> None:
    trust = read_trust(saved(tmp_path, "0 1 2\n1 2\n2\n"))
    assert trust.iloc[:, :2].to_numpy().tolist() == [["0", "1"], ["0", "2"], ["1", "2"]]


@pytest.mark.parametrize(("name", "cell"), [("", ""), ("note", "new")])
def test_recbole_columns_beside_others(tmp_path: Path, name: str, cell: str) -> None:
    text = f'ITEM_ID:TOKEN\ttags:token_seq\t{name}\nB1\t"""Men\'s"", \'Hats\'"\t{cell}\n'
    assert read_catalogue(saved(tmp_path, text))["B1"]["tags"] == ["Men's", "Hats"]


def test_a_fault_names_a_column_by_its_position(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="line 2: column 2 '' is empty"):
        pairs(saved(tmp_path, "7,40\n8,\n"), BY_POSITION)
