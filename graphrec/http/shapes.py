"""What requests and answers look like. Unknown fields are refused, so a typo is never ignored."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    create_model,
)

from graphrec.core.list_ids import as_list_id
from graphrec.lists.query import Form, Kind, options_of

MOST_ROWS = 1000

type Several[Row] = Annotated[list[Row], Field(min_length=1, max_length=MOST_ROWS)]
Text = Annotated[str, Field(max_length=1000)]
Id = StrictStr | StrictInt
Time = Annotated[
    StrictStr | StrictInt | float | None,
    Field(description="ISO 8601, or epoch seconds or milliseconds"),
]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Options(Closed):
    model_config = ConfigDict(coerce_numbers_to_str=True)


def options_shape(name: str, kind: Kind, **more: Any) -> type[BaseModel]:
    """The query string of a kind of list, or the body of its POST."""
    fields: dict[str, Any] = {}
    for key, (form, help, *_, least, most) in options_of(kind).items():
        match form:
            case Form.TEXTS:
                fields[key] = list[Text], Field([], max_length=most, description=help)
            case Form.TEXT:
                fields[key] = Text | None, Field(None, description=help)
            case Form.FLAG:
                fields[key] = bool, Field(False, description=help)
            case Form.COUNT:
                fields[key] = int | None, Field(None, ge=least, le=most, description=help)
    return create_model(name, __base__=_Options, **more, **fields)


class Event(Closed):
    user_id: Id
    item_id: Id
    event_id: Id | None = None
    at: Time = None


def _as_text(given: object) -> str | None:
    """A table of events could not hold every value."""
    return None if given in (None, "") else as_list_id(given) or "unknown"


class _Sent(Event):
    list_id: Annotated[Any, AfterValidator(_as_text)] = Field(
        None, description="From a placement's row. Any other value is dropped, and the event kept."
    )


class Feedback(_Sent):
    liked: StrictBool


class Interaction(_Sent):
    rating: float | None = Field(None, strict=True)
    kind: str | None = None
    review: str | None = None
    order_id: Id | None = None
    quantity: float | None = Field(None, strict=True, description="A negative one is a return.")
    price: float | None = Field(None, strict=True, description="Of one unit.")


class Item(BaseModel):
    """Any other field is an attribute, as a catalogue's column is."""

    model_config = ConfigDict(extra="allow")

    item_id: Id


class Reason(BaseModel):
    kind: str
    share: float
    text: str
    item_id: str | None = Field(description="The user's own item that a link starts from.")


class Member(BaseModel):
    user_id: str
    rank: int
    score: float


class Listed(BaseModel):
    """The catalogue's `fields` that were asked for stand beside these."""

    model_config = ConfigDict(extra="allow")

    user_id: str | None = None
    item_id: str
    rank: int
    score: float
    title: str | None
    source: str
    list_id: str | None = Field(None, description="A placement's, for events to name.")
    paths: list[Reason] = []


def as_rows(body: BaseModel | list[Any]) -> list[dict[str, Any]]:
    return [row.model_dump() for row in (body if isinstance(body, list) else [body])]
