"""What the JSON that pages and pipelines send has in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Id = Annotated[int, Field(ge=0, lt=2**53)]  # of a row. JavaScript's numbers are exact that far.


class Strict(BaseModel):
    """A misspelt field is refused, since passing over it would quietly give another result."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
