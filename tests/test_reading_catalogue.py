"""Catalogues, and the choice of their facets."""

import json
from pathlib import Path

import pandas as pd
import pytest

from graphrec.errors import InputError
from graphrec.loaders.reading import Attributes, facet_columns, read_catalogue

CSV = (
    "SKU, Name ,Brand,Categories,Price\n"
    "007,Tom &amp; Jerry | tee,NA,Kids | Tops,5\n"
    "8,Café\xa0dress,,Women,19.99\n"
)
EXPECTED = {
    "007": {
        "title": "Tom & Jerry | tee",
        "brand": "NA",
        "categories": ["Kids", "Tops"],
        "price": "5",
    },
    "8": {"title": "Café dress", "brand": None, "categories": "Women", "price": "19.99"},
}


def read(folder: Path, text: str, name: str = "items.csv") -> dict[str, Attributes]:
    (folder / name).write_text(text, encoding="utf-8")
    return read_catalogue(folder / name)


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "Product list\n\n" + CSV.replace(",", "\t"),
        CSV + CSV,
        CSV.replace("Kids | Tops", "\"['Kids', 'Tops']\""),
        "".join(f"{n or ''},{line}\n" for n, line in enumerate(CSV.splitlines())),
    ],
    ids=["clean", "title", "repeats", "written list", "row numbers"],
)
def test_text_tables(tmp_path: Path, text: str) -> None:
    assert read(tmp_path, text) == EXPECTED


def test_json_and_frames(tmp_path: Path) -> None:
    records = [
        {"id": "007", "title": "Tom &amp;amp; Jerry | tee", "brand": " NA", "price": 5.0}
        | {"categories": [["Kids"], ["Tops", None]]},
        {"id": 8, "title": "Caf&eacute; dress\0", "categories": "Women", "price": 19.99},
    ]
    assert read(tmp_path, "\n".join(map(json.dumps, records)), "a.jsonl") == EXPECTED
    assert read(tmp_path, json.dumps(records), "a.json") == EXPECTED
    assert read_catalogue(pd.DataFrame(records).set_index("id")) == EXPECTED


def test_parquet_lists_and_objects(tmp_path: Path) -> None:
    frame = pd.DataFrame(
        {"article_id": [1, 2], "tags": [["a|b"], []], "details": [{"Fit": "slim"}, None]}
    )
    frame.to_parquet(tmp_path / "a.parquet")
    assert read_catalogue(tmp_path / "a.parquet") == {
        "1": {"tags": ["a|b"], "details": ["Fit: slim"]},
        "2": {"tags": None, "details": None},
    }


def test_an_ampersand_that_is_no_entity_stays(tmp_path: Path) -> None:
    items = read(tmp_path, "id,title\n1,Salt&copy R&B &notes; x\n")
    assert items["1"]["title"] == "Salt&copy R&B &notes; x"


def test_movielens(tmp_path: Path) -> None:
    flags = "|".join("1" if genre in (1, 18) else "0" for genre in range(19))
    (tmp_path / "u.item").write_bytes(f'1|"Été" (1995)|||x|{flags}\n'.encode("latin-1"))
    (tmp_path / "movies.dat").write_bytes('1::"Été" (1995)::Action|Western\n'.encode("latin-1"))
    for name in ("u.item", "movies.dat"):
        film = read_catalogue(tmp_path / name)["1"]
        assert (film["title"], film["genres"]) == ('"Été" (1995)', ["Action", "Western"])
    with pytest.raises(InputError, match="holds UTF-8"):
        read(tmp_path, "1::Café::Drama\n", "movies.dat")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,size\n1,S\n2,S\n1,M\n", "line 4: id '1' is also on line 2, where size is 'S', not"),
        ("id,Size,size\n1,S,M\n", "two columns named 'size'"),
        ("id,title\n,Hat\n", "line 2: id '' is empty"),
        ("id,title,price\n1,Hat,5\nTotal,,5\n", "line 3: id 'Total' is a spreadsheet's total"),
        ("code,type\n1,Book\n2,Movie\n3,Book\n", "no item id column.*'code', 'type'"),
    ],
)
def test_bad_catalogues(tmp_path: Path, text: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("size", [5, 200])
def test_facets(size: int) -> None:
    items: dict[str, Attributes] = {
        f"i{n}": {
            "title": "Hat",
            "brand": f"Brand {n % 20}",
            "categories": ["Women", f"Kind {n % 3}"],
            "neckline": ["V", "Crew"][n % 2],
            "slug": f"hat-{n}",
            "colour_code": "AB"[n % 2],
            "section": str(n % 2),
            "rrp": "€ 9,99",
            "look": "https://shop.example/hat",
            "blurb": "A hat that is described at such length that it is hardly a kind of thing",
            "also_buy": ["x", "y"],
            "goes_with": ["i0", "i1"],
            "average_rating": "high",
            "in_stock": "true",
            "material": None,
        }
        for n in range(size)
    }
    assert facet_columns(items) == ["brand", "categories", "neckline"]


def test_a_usual_name_does_not_save_a_near_unique_column() -> None:
    assert facet_columns({str(n): {"style": f"Style {n}"} for n in range(200)}) == []
    assert facet_columns({}) == []
