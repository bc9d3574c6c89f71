"""What every section of the API takes or gives."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from ninja import Field, Schema

from animestudio.jobs import models as jobs
from animestudio.records import Id

T = TypeVar("T")


class Problem(Schema):
    error: str = Field(description="What went wrong, fit to show to a person.")


class Page(Schema, Generic[T]):
    items: list[T]
    count: int = Field(description="How many there are in all.")
    next: str | None = Field(description="The path of the next page, if there is one.")


class Paging(Schema):
    offset: Id = 0
    limit: int = Field(100, ge=1, le=1000)

    def page(
        self,
        request: HttpRequest,
        rows: Sequence[Any] | QuerySet[Any],
        describe: Callable[[list[Any]], list[Any]] = list,
    ) -> dict[str, Any]:
        count, end = rows.count() if isinstance(rows, QuerySet) else len(rows), self.offset + self.limit
        query = request.GET.copy()
        query["offset"] = str(end)
        following = f"{request.path}?{query.urlencode()}" if end < count else None
        return {"items": describe(list(rows[self.offset : end])), "count": count, "next": following}


class Picture(Schema):
    id: int
    name: str
    width: int
    height: int
    sha256: str = Field(description="Of the file as it was uploaded.")


class Job(Schema):
    id: int
    kind: str
    title: str
    state: jobs.State
    done: float = Field(description="Progress, out of total.")
    total: float
    note: str = Field(description="What it is doing now.")
    seconds_left: float | None
    result: dict[str, Any] = Field(description="Once it is done. The route that started it says what this holds.")
    error: str = Field(description="Why it failed.")
    created: datetime
    url: str = Field(description="Its path. Add ?wait=60 to wait for it, or /download?wait=60 for its file.")
    file: str | None = Field(description="The name of the file that it made.")

    @staticmethod
    def resolve_url(job: jobs.Job) -> str:
        return reverse("api:get_job", args=[job.project_id, job.pk])

    @staticmethod
    def resolve_file(job: jobs.Job) -> str | None:
        return job.output_name or None
