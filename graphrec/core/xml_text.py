"""Users' text inside XML."""

import re
from xml.sax.saxutils import escape

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def xml_text(value: str) -> str:
    """For content or a quoted attribute. Characters that XML cannot hold are replaced."""
    return escape(_NOT_XML.sub("\ufffd", value), {"\r": "&#13;", '"': "&quot;"})
