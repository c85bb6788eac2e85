"""The rows of a platform's product export as items: variants, with what their product says."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from graphrec.core.availability import PARENT_COLUMN, UNPUBLISHED, purpose_of, withheld_after
from graphrec.loaders.reading.product_exports import ProductExport

Row = dict[str, str | list[str] | None]

GROUP_COLUMN = "item_group_id"
# Both platforms put an apostrophe before what a spreadsheet would take for a number or formula.
_GUARD = re.compile(r"^'(?=[-+=@\d])")
_COMMA = re.compile(r"(?<!\\),")
_NO_OPTION = "Default Title"
# The columns that an option of the same name must not replace.
_TAKEN = ("title", "type", "price", "sku", "id", "handle", "parent", "description")


class _Variant(NamedTuple):
    row: Row
    product: Row | None
    options: Row


def variants_of(platform: ProductExport, rows: list[Row], id_name: str) -> list[Row | None]:
    """Each row with its id under `id_name`, or None if it only adds an image to a product."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    lists = {name for name in names if re.fullmatch(platform.lists, name)}
    inherited = [name for name in names if not re.fullmatch(platform.own, name)]
    rows = [{name: _value(cell, name in lists) for name, cell in row.items()} for row in rows]
    products = _products(platform, rows)
    variants = {
        number: _Variant(row, product, _options(platform, _inherit(row, product, inherited)))
        for number, (row, product) in enumerate(zip(rows, products, strict=True))
        if product is row or not _is_image(platform, row)
    }
    _fill_ids(platform, variants.values(), id_name)
    _add_options(platform, variants.values(), id_name)
    for variant in variants.values():
        _add_group(platform, variant, id_name)
    return [row if number in variants else None for number, row in enumerate(rows)]


def one_of(variants: Sequence[Row]) -> Row:
    """Variants may share a SKU. The item is the first that can be offered, if any can."""
    return min(variants, key=lambda row: len(withheld_after((), {}, row)))


def _value(cell: str | list[str] | None, is_list: bool) -> str | list[str] | None:
    if not isinstance(cell, str):
        return cell
    text = _GUARD.sub("", cell)
    if not is_list:
        return text
    return [part.strip().replace("\\,", ",") for part in _COMMA.split(text) if part.strip()] or None


def _products(platform: ProductExport, rows: list[Row]) -> list[Row | None]:
    """The row of each row's product, which may be that row, or None if the file lacks it."""
    if platform.handle:
        members = defaultdict(list)
        for row in rows:
            members[_text(row, platform.handle)].append(row)
        heads = {
            handle: next((row for row in own if row.get("title")), own[0])
            for handle, own in members.items()
            if handle
        }
        return [heads.get(_text(row, platform.handle), row) for row in rows]
    heads = {
        name: row
        for row in rows
        if not row.get(platform.parent)
        for name in (_text(row, "id"), f"id:{_text(row, 'id')}", _text(row, "sku"))
    }
    return [
        heads.get(_text(row, platform.parent)) if row.get(platform.parent) else row for row in rows
    ]


def _is_image(platform: ProductExport, row: Row) -> bool:
    sells = any(map(row.get, ("sku", "price", platform.option_value.format(1))))
    return bool(platform.handle) and not sells


def _inherit(row: Row, product: Row | None, names: list[str]) -> Row:
    """Fill the row's empty cells, in place."""
    for name in names:
        if product is None:
            # Its product is in another file, and what it took from that stays.
            if row.get(name) is None:
                row.pop(name, None)
        elif name in product and (row.get(name) is None or _hides(name, product)):
            row[name] = product[name]
    return row


def _hides(name: str, product: Row) -> bool:
    """A draft's variants are drafts, whatever their own rows say."""
    return bool(purpose_of(name)) and UNPUBLISHED in withheld_after((), {}, {name: product[name]})


def _options(platform: ProductExport, row: Row) -> Row:
    """`Option1 Name` and `Option1 Value` as, say, `color`."""
    options: Row = {}
    number = 1
    while platform.option.format(number) in row:
        name = _text(row, platform.option.format(number)).lower()
        value = row.get(platform.option_value.format(number))
        if name and value and value != _NO_OPTION:
            options[name] = value
        number += 1
    return options


def _fill_ids(platform: ProductExport, variants: Collection[_Variant], id_name: str) -> None:
    """Of two products with one title and no SKU, the one on offer goes by that title."""

    def claim(variant: _Variant) -> tuple[int, str]:
        return len(withheld_after((), {}, variant.row)), _text(variant.row, platform.handle)

    taken = set()
    for row, _, options in sorted((v for v in variants if not v.row.get(id_name)), key=claim):
        choices = " / ".join(_text(options, name) for name in options)
        names = [_text(row, platform.stand_in)] + [
            f"{product} - {choices}" if choices else product
            for product in (_text(row, "title"), _text(row, platform.handle))
            if product
        ]
        row[id_name] = next((name for name in names if name and name not in taken), names[-1])
        taken.add(_text(row, id_name))


def _add_options(platform: ProductExport, variants: Collection[_Variant], id_name: str) -> None:
    columns = {
        name: f"option {name}" if name in (id_name, *_TAKEN) or purpose_of(name) else name
        for variant in variants
        for name in variant.options
    }
    for row, product, options in variants:
        # A parent's row lists what holds for all of its variants, too.
        shared = _options(platform, product) if product and platform.parent else {}
        for name, column in columns.items():
            row[column] = options.get(name) or shared.get(name) or row.get(column)


def _add_group(platform: ProductExport, variant: _Variant, id_name: str) -> None:
    row, product, _ = variant
    if platform.handle:
        row[GROUP_COLUMN] = row.get(platform.handle)
        return
    if platform.parent not in row:
        return
    row[GROUP_COLUMN] = product[id_name] if product else row[platform.parent]
    if product and product is not row:
        product[PARENT_COLUMN] = "true"
    elif "variable" not in _text(row, "type"):
        row.setdefault(PARENT_COLUMN, None)


def _text(row: Row, name: str) -> str:
    cell = row.get(name) or ""
    return cell if isinstance(cell, str) else "|".join(cell)
