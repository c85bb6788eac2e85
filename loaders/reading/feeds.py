"""Product feeds in RSS or Atom, as Google Merchant Center takes them."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from graphrec.errors import InputError
from graphrec.loaders.reading import limits
from graphrec.loaders.reading.records import table_of_records
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.table import Table

_GOOGLE = "://base.google.com/ns/"
_ATOM_NAMES = {"summary": "description"}
_PROSE = ("title", "description", "content")  # which may hold markup


def read_feed(request: Request, data: bytes) -> Table:
    """A row for each product, with a column for each of its attributes."""
    root, lines = _parse(request, data)
    products = root.findall("{*}channel/{*}item") + root.findall("{*}item")
    products += root.findall("{*}entry")
    if not products:
        raise InputError(
            f"{request.source} is XML with no <item> or <entry> of a product feed. "
            "Give a feed in RSS or Atom, or save the table as CSV."
        )
    records = [(lines[product], _attributes(product)) for product in products]
    return table_of_records(request, records, len(data), "XML feed", lists_in_text=True)


def _parse(request: Request, data: bytes) -> tuple[Element, dict[Element, int]]:
    """The document, and the line on which each element starts."""
    parser = expat.ParserCreate("utf-8" if request.reading.encoding else None, "}")
    tree, lines, depth = TreeBuilder(), {}, 0
    # Shops' templates often print empty lines before the declaration, where XML allows none.
    document = data.lstrip()
    skipped = data.count(b"\n", 0, len(data) - len(document))

    def refusal(problem: str) -> InputError:
        return InputError(f"{request.source}, line {skipped + parser.CurrentLineNumber}: {problem}")

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.DEEPEST:
            raise refusal(f"the element {limits.TOO_DEEP}")
        element = tree.start("{" + name if "}" in name else name, attributes)
        lines[element] = skipped + parser.CurrentLineNumber

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        tree.end(name)

    def definition(*_: object) -> None:
        raise refusal("a feed's own entities and defaults are not read. Write their text in place.")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = tree.data
    # Each of these can grow without bound or stand for another file.
    parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = definition
    try:
        parser.Parse(document, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        cause = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
        raise refusal(
            f"not readable XML ({cause}). Export the feed again, with each & as &amp;, "
            "or name its --encoding."
        ) from None
    return tree.close(), lines


def _attributes(parent: Element) -> dict[str, object]:
    """`g:id` wins over an `id` of the feed's own format."""
    google = _by_name(child for child in parent if _GOOGLE in child.tag)
    return _by_name(child for child in parent if _GOOGLE not in child.tag) | google


def _by_name(elements: Iterable[Element]) -> dict[str, object]:
    """A repeated element is a list, and one with parts, such as `shipping`, is a dict."""
    found: dict[str, list[object]] = {}
    for element in elements:
        name = element.tag.rpartition("}")[2]
        name = _ATOM_NAMES.get(name, name)
        text = "".join(element.itertext()).strip() or element.get("href") or element.get("term")
        if text:
            has_parts = len(element) and name not in _PROSE
            found.setdefault(name, []).append(_attributes(element) if has_parts else text)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}
