from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from animestudio.projects.models import Project


def number(request: HttpRequest, name: str) -> int | None:
    """From the query string. Anything but a plain number counts as not given."""
    text = request.GET.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 16 else None


def show(request: HttpRequest, project: Project, section: str, **context: Any) -> HttpResponse:
    return render(request, f"tagging/{section}.html", {"project": project, "section": section, **context})
