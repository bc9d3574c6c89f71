"""Which part of the library a page shows. Exports, jobs and the editor's next drawing follow the same choice."""

from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import QueryDict

from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from posematch.figures import figures_of
from posematch.models import Figure

SHOWS = {"confirmed": "Landmarked", "proposed": "To confirm", "bare": "No landmarks"}


@dataclass(frozen=True)
class Listing:
    show: str = "confirmed"
    name: str = ""
    character: str = ""

    @classmethod
    def of(cls, asked: QueryDict, show: str = "confirmed") -> "Listing":
        chosen = asked.get("show", "")
        return cls(
            chosen if chosen in SHOWS else show, asked.get("name", "").strip()[:200], asked.get("character", "")[:100]
        )

    @property
    def query(self) -> str:
        return urlencode({key: value for key, value in asdict(self).items() if value})

    def figures(self, project: Project) -> QuerySet[Figure]:
        figures = figures_of(project).filter(name__icontains=self.name)
        figures = figures.filter(proposed=self.show == "proposed") if self.show else figures
        return figures.filter(character=self.character) if self.character else figures

    def pictures(self, project: Project) -> QuerySet[Picture]:
        pictures = project.pictures.filter(name__icontains=self.name)
        if self.show == "bare":
            return pictures.filter(~Exists(Figure.objects.filter(picture=OuterRef("pk"), removed=False)))
        return pictures.filter(pk__in=self.figures(project).values("picture")) if self.show else pictures

    def items(self, project: Project) -> QuerySet[Any]:
        return self.pictures(project) if self.show == "bare" else self.figures(project)

    def neighbours(self, project: Project, picture: Picture) -> tuple[Picture | None, Picture | None]:
        """The listed pictures before and after one, which itself need no longer be listed."""
        later = Q(name__gt=picture.name) | Q(name=picture.name, pk__gt=picture.pk)
        others = self.pictures(project).exclude(pk=picture.pk)
        return others.exclude(later).last(), others.filter(later).first()
