"""Product exports and feeds, as their platforms write them."""

import pytest

from graphrec.errors import InputError
from graphrec.loaders.items import plan_items
from graphrec.loaders.reading import Reading
from graphrec.loaders.sources import read_sources

SHOPIFY_HEADERS = [
    "Handle,Title,Vendor,Tags,Published,Status,Option1 Name,Option1 Value,Variant SKU,"
    "Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,"
    "Variant Weight Unit,Image Src,Finish (product.metafields.custom.finish)",
    "URL handle,Title,Vendor,Tags,Published on online store,Status,Option1 name,Option1 value,SKU,"
    "Inventory tracker,Inventory quantity,Continue selling when out of stock,Price,"
    "Weight unit for display,Product image URL,Finish (product.metafields.custom.finish)",
]
SHOPIFY_ROWS = """
jug,Milk jug,Kiln,"table, gift",TRUE,active,Color,Moss,'0071,shopify,3,deny,12.00,kg,a.jpg,Matt
jug,,,,,,,Sand,JUG-S,shopify,0,deny,14.00,kg,b.jpg,
jug,,,,,,,Slate,,shopify,0,continue,14.00,kg,,
jug,,,,,,,,,,,,,,c.jpg,
bowl-copy,Bowl,Kiln,table,TRUE,draft,Title,Default Title,,,0,deny,9.00,kg,,Matt
bowl,Bowl,Kiln,table,TRUE,active,Title,Default Title,,,0,deny,9.00,kg,,Matt
cup,Cup,Kiln,gift,TRUE,active,Color,Moss,CUP,shopify,0,deny,5.00,kg,,
cup,,,,,,,Sand,CUP,shopify,2,deny,5.00,kg,,
"""
WOOCOMMERCE = r"""ID,Type,SKU,Name,Published,Visibility in catalog,Tax status,In stock?,Stock,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)
1,variable,pan,Pan,1,visible,taxable,1,,,"Kitchen > Pots\, pans, Sale",,Size,"Small, Large",Material,Iron
2,variation,pan-s,Pan - Small,1,visible,taxable,backorder,0,"12,50",,pan,Size,Small,,
3,variation,,Pan - Large,1,visible,taxable,1,parent,19,,id:1,Size,Large,,
4,variable,,Wok,'-1,visible,taxable,1,,,Kitchen,,Size,Large,,
5,variation,wok-l,Wok - Large,1,visible,taxable,1,,30,,id:4,Size,Large,,
6,"simple, virtual",class,Class,1,visible,none,0,,80,Sale,,,,,
"""  # noqa: E501


def planned(tmp_path, text, name="products.csv", **columns):
    (tmp_path / name).write_text(text)
    sources = read_sources(None, tmp_path / name, reading=Reading(columns))
    plan = plan_items(None, sources)
    offered = {id for id, item in plan.changed.items() if not item.withheld}
    return plan, offered, sources.group_column


@pytest.mark.parametrize("header", SHOPIFY_HEADERS)
def test_shopify(tmp_path, header):
    plan, offered, group = planned(tmp_path, header + SHOPIFY_ROWS)
    assert offered == {"0071", "Milk jug - Slate", "Bowl", "CUP"}
    assert plan.items.keys() - offered == {"JUG-S", "bowl-copy"}
    assert plan.columns.facets == ["color", "finish", "tags", "vendor"]
    expected = {"title": "Milk jug", "vendor": "Kiln", "tags": ["table", "gift"], group: "jug"}
    expected |= {"color": "Sand", "price": 14.0, "image url": "b.jpg", "finish": "Matt"}
    assert {name: plan.items["JUG-S"][name] for name in expected} == expected


def test_shopify_by_product(tmp_path):
    text = SHOPIFY_HEADERS[0] + SHOPIFY_ROWS
    plan, offered, _ = planned(tmp_path, text, catalogue_item="Handle")
    assert offered == {"jug", "bowl", "cup"}
    assert plan.items["cup"]["title"] == "Cup"


def test_a_spreadsheets_total_is_no_product(tmp_path):
    with pytest.raises(InputError, match="spreadsheet's total"):
        planned(tmp_path, SHOPIFY_HEADERS[0] + SHOPIFY_ROWS + "Total" + "," * 12 + "77.00,,,")


def test_woocommerce(tmp_path):
    plan, offered, group = planned(tmp_path, WOOCOMMERCE)
    assert offered == {"pan-s", "3"}
    assert plan.columns.facets == ["categories", "material", "size"]
    assert [item[group] for item in plan.items.values()] == ["pan"] * 3 + ["4"] * 2 + ["class"]
    expected = {"categories": ["Kitchen > Pots, pans", "Sale"], "regular price": 12.5}
    expected |= {"size": ["Small"], "material": ["Iron"]}
    assert {name: plan.items["pan-s"][name] for name in expected} == expected


def test_a_merchant_feed(tmp_path):
    entry = (
        "<item><g:id>{}</g:id><title>Lamp</title><g:availability>{}</g:availability>"
        "<g:price>15.00 USD</g:price><g:item_group_id>7</g:item_group_id>"
        "<g:product_type>Home &gt; Lamps</g:product_type><g:custom_label_0>x</g:custom_label_0>"
        "<g:shipping><g:country>US</g:country></g:shipping></item>"
    )
    entries = entry.format("a", "preorder") + entry.format("b", "out of stock")
    feed = f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{entries}</channel></rss>'
    plan, offered, group = planned(tmp_path, feed, "feed.xml")
    assert (offered, plan.columns.facets) == ({"a"}, ["product_type"])
    assert (plan.items["a"]["price"], plan.items["a"][group]) == (15.0, "7")


def test_personalize(tmp_path):
    plan, _, _ = planned(
        tmp_path,
        "ITEM_ID,PRICE,CATEGORY_L1,CATEGORY_L2,PRODUCT_DESCRIPTION,CREATION_TIMESTAMP,ADULT\n"
        "1,4.5,Drinks|Gifts,Tea,Green tea,1570003267,no\n2,9,Drinks,Wine,Red wine,1570003267,yes\n",
    )
    assert plan.columns.facets == ["category_l1", "category_l2"]
    assert "product_description" in plan.columns.texts
    types = {"price": "float", "creation_timestamp": "datetime", "adult": "boolean"}
    assert plan.columns.types == types
