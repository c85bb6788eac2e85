"""Shop platforms' product exports, each described as data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from graphrec.loaders.reading.roles import name_key


@dataclass(frozen=True)
class ProductExport:
    """An export with a row for each variant. Columns go by their names in lower case."""

    name: str
    signatures: tuple[str, ...]  # a header has all the columns of one of these
    option: str  # the columns of an option's name and value, with {} for its number
    option_value: str
    own: str  # a pattern for the columns that a variant does not inherit
    lists: str  # a pattern for the columns that list values between commas
    handle: str = ""  # the column that a product's rows share, of which the first describes it
    parent: str = ""  # or that in which a variant names its product's row, by SKU or as id:7
    stand_in: str = ""  # the id of a row with no SKU; by default, its name on an order's line
    renamed: Mapping[str, str] = field(default_factory=dict)

    def attribute(self, name: str) -> str:
        """A metafield of Shopify's own goes by its key, since its label is translated."""
        if field := _METAFIELD.fullmatch(name):
            name = field["key"] if field["owner"] == "shopify" else field["label"]
        return self.renamed.get(name, name)


_METAFIELD = re.compile(
    r"(?P<label>.+) \(product\.metafields\.(?P<owner>shopify|custom)\.(?P<key>.+)\)"
)

SHOPIFY = ProductExport(
    "Shopify products",
    ("Handle Variant_SKU", "Handle Option1_Value", "Handle Variant_Price", "URL_handle Title"),
    option="option{} name",
    option_value="option{} value",
    own=r"sku|barcodes?|option\d value|(variant|inventory|weight|unit price|cost) .*"
    r"|(compare-at |compare at )?price( / .*)?|image (position|alt text)|(available|on hand).*",
    lists="tags",
    handle="handle",
    # The older names and the newer, so that either export updates the other's items.
    renamed={
        "url handle": "handle",
        "body (html)": "description",
        "published on online store": "published",
        "variant sku": "sku",
        "variant barcode": "barcode",
        "variant price": "price",
        "variant compare at price": "compare-at price",
        "variant inventory tracker": "inventory tracker",
        "variant inventory qty": "inventory quantity",
        "variant inventory policy": "inventory policy",
        "continue selling when out of stock": "inventory policy",
        "variant grams": "weight value (grams)",
        "variant weight unit": "weight unit for display",
        "variant taxable": "charge tax",
        "variant tax code": "tax code",
        "variant requires shipping": "requires shipping",
        "variant fulfillment service": "fulfillment service",
        "variant image": "variant image url",
        "color-pattern": "color",
        "image src": "image url",
        "product image url": "image url",
    },
)
WOOCOMMERCE = ProductExport(
    "WooCommerce products",
    (
        "Type SKU Name Parent",
        "Type SKU Published Parent",
        "SKU Visibility_in_catalog",
        "SKU Regular_price Tax_status",
    ),
    option="attribute {} name",
    option_value="attribute {} value(s)",
    own=r"id|sku|gtin.*|type|parent|stock|in stock\?|(date )?sale price.*|attribute \d+ .*",
    lists=r"categories|tags|brands|images|attribute \d+ value\(s\)",
    parent="parent",
    stand_in="id",
)


def find_product_export(header: Sequence[str]) -> ProductExport | None:
    keys = set(map(name_key, header))
    for platform in (SHOPIFY, WOOCOMMERCE):
        if any(keys.issuperset(map(name_key, group.split())) for group in platform.signatures):
            return platform
    return None
