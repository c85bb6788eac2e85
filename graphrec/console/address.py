"""A page's address. Ids stand in the query, since browsers rewrite a path that has `..` in it."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

# A form carries the rest of its page's query in this one field, still encoded, since a browser
# would change the line breaks in a plain one.
KEPT = "kept"


@dataclass(frozen=True)
class Address:
    path: str
    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, path: str, query: str) -> Address:
        pairs: list[tuple[str, str]] = []
        for name, value in parse_qsl(query):
            pairs += parse_qsl(value) if name == KEPT else [(name, value)]
        return cls(path, tuple(pair for pair in pairs if pair[1].strip()))

    def __str__(self) -> str:
        return f"{self.path}?{self.query}" if self.pairs else self.path

    @property
    def query(self) -> str:
        return urlencode(self.pairs)

    def all(self, name: str) -> list[str]:
        return [value.strip() for own, value in self.pairs if own == name]

    def get(self, name: str) -> str:
        return next(reversed(self.all(name)), "")

    def adding(self, name: str, value: object) -> Address:
        rest = self.dropping(name, str(value))
        return Address(self.path, (*rest.pairs, (name, str(value))))

    def dropping(self, name: str, value: str) -> Address:
        return Address(self.path, tuple(pair for pair in self.pairs if pair != (name, value)))

    def without(self, *names: str) -> Address:
        return Address(self.path, tuple(pair for pair in self.pairs if pair[0] not in names))


def page(name: str, **query: object) -> Address:
    pairs = tuple((key, str(value)) for key, value in query.items() if value is not None)
    return Address(f"/console/{name}", pairs)
