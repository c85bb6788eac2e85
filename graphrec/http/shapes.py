"""What requests and answers look like. Unknown fields are refused, so a typo is never ignored."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, StrictStr

MOST_ROWS = 1000

type Several[Row] = Annotated[list[Row], Field(min_length=1, max_length=MOST_ROWS)]
Id = StrictStr | StrictInt
Time = Annotated[
    StrictStr | StrictInt | float | None,
    Field(description="ISO 8601, or epoch seconds or milliseconds"),
]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Listing(Closed):
    n: int = Field(10, ge=1, le=MOST_ROWS)
    offset: int = Field(0, ge=0, le=10 * MOST_ROWS, description="Skip the best so many.")
    within: str | None = Field(None, max_length=1000, description="Only this concept.")
    exclude: list[str] = Field([], max_length=MOST_ROWS, description="Items to leave out.")
    explain: bool = Field(False, description="Give reasons, which name no other customer.")


class UserListing(Listing):
    allow_repeats: bool = Field(False, description="Also offer what the user has had.")


class VisitorListing(UserListing):
    history: list[str] = Field([], max_length=MOST_ROWS, description="The visitor's items.")


class Event(Closed):
    user_id: Id
    item_id: Id
    event_id: Id | None = None
    at: Time = None


class Feedback(Event):
    liked: StrictBool


class Interaction(Event):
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


class Listed(BaseModel):
    user_id: str | None = None
    item_id: str
    rank: int
    score: float
    title: str | None
    source: str
    paths: list[Reason] = []


def as_rows(body: BaseModel | list[Any]) -> list[dict[str, Any]]:
    return [row.model_dump() for row in (body if isinstance(body, list) else [body])]
