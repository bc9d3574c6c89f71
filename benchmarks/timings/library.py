"""Searching and reviewing in a large made-up library of tagged pictures."""

import sys
from functools import partial

from benchmarks.cases import Cases, Timed, counted, duration, seconds, typical

cases = Cases()
SIZES = counted(10_000, "pictures")
TAGS = [f"tag_{number}" for number in range(12)]


def _library(bench, count):
    """The owner in it, and the ids of some of its pictures."""

    def fill(owner):
        bench.run(sys.executable, "-m", "benchmarks.filling", "tags", owner.project, count, in_studio=True)

    # An empty project's pages load the code and the templates, so that "first" is about the data alone.
    bench.once("tag pages", lambda: [bench.project().get(page) for page in ("tags/", "tags/dashboard/")])
    owner = bench.project(("tags", count), fill)
    last = f"GET pictures?offset={count - 100}"
    return owner, bench.once(("pictures", count), lambda: [each["id"] for each in owner.api(last)["items"]])


def first_and_again(request, bench, count):
    work = partial(request, *_library(bench, count))
    first = seconds(work)
    return Timed(typical(work, 5), f"first: {duration(first)}")


def _page(address):
    return lambda owner, pictures: owner.get(address.format(pictures[0]))


def _post(address, **body):
    return lambda owner, pictures: owner.post(address.format(pictures.pop()), body)


def _api(route, **content):
    return lambda owner, pictures: owner.api(route.format(pictures.pop()), **content)


for feature, what, interface, request in [
    ("tag-search", "Search, three broad parents", "page", _page("tags/?q=(top_1+or+top_2)+-top_0")),
    ("tag-search", "Search, three broad parents", "api", _api("GET tags/search?query=(top_4+or+top_5)+-top_3")),
    ("tag-search", "Search, with suggestions", "page", _page("tags/?q=group_6+tag_7&suggested=on")),
    ("tag-search", "Similar pictures", "page", _page("tags/?like={}")),
    ("review", "The next picture to review", "page", _post("tags/review/queue/")),
    ("review", "Save a review", "page", _post("tags/pictures/{}/save/", yes=TAGS)),
    ("review", "Save a review", "api", _api("PUT pictures/{}/tags", json={"tags": TAGS})),
    ("review", "Candidates for a tag", "page", _page("tags/confirm/?tag=tag_40")),
    ("review", "The dashboard", "page", _page("tags/dashboard/")),
    ("review", "All tags, for the hierarchy", "page", _page("tags/hierarchy/vocabulary/?implied=1")),
]:
    cases.add(feature, what, interface, SIZES)(partial(first_and_again, request))
