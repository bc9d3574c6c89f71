"""The team's figures."""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Max, Sum
from django.utils import timezone

from animestudio.projects.models import Project
from tagging.models import Change, Desk

DAYS = 14
_TALLIES = ("seconds", "suggested", "accepted", "agreed", "differed")


def pulse(project_id: int) -> str:
    """Differs whenever the figures may have."""
    change = Change.objects.filter(project_id=project_id).aggregate(last=Max("pk"))["last"]
    desk = Desk.objects.filter(project_id=project_id).values_list("version_id", "vocabulary", "survey").first()
    return f"{change} {desk}"


def progress(project: Project) -> dict[str, int]:
    entries, pictures = project.tag_entries, project.pictures.count()
    reviewed = entries.filter(reviews__gt=0).count()
    imported = entries.filter(reviews=0, tagged__isnull=False).count()
    return {
        "pictures": pictures,
        "reviewed": reviewed,
        "imported": imported,
        "untagged": pictures - reviewed - imported,
        "second_opinions": entries.filter(reviews__gt=0, waiting=True).count(),
        "disputes": project.tag_disputes.filter(settled_by=None).count(),
        "doubts": project.tag_doubts.filter(settled_by=None).count(),
    }


def team(project: Project) -> dict[str, Any]:
    """Each reviewer's figures, everyone's together, and the reviews of each recent day."""
    sums = {f"all_{name}": Sum(name) for name in _TALLIES}
    rows: Any = project.tag_reviews.values("user_id", "day").annotate(reviews=Count("*"), **sums).order_by()
    today = timezone.now().date()
    people: defaultdict[int | None, Counter[str]] = defaultdict(Counter)
    days: Counter[Any] = Counter()
    for row in rows:
        own = {name: row[f"all_{name}"] for name in _TALLIES}
        people[row["user_id"]].update(own, reviews=row["reviews"], today=row["reviews"] * (row["day"] == today))
        days[row["day"]] += row["reviews"]
    names = dict(User.objects.filter(pk__in=[pk for pk in people if pk]).values_list("pk", "username"))
    ranked = sorted(people.items(), key=lambda person: -person[1]["reviews"])
    recent = [today - timedelta(days=back) for back in reversed(range(DAYS))]
    tallest = max(1, *(days[day] for day in recent))
    return {
        "people": [{"name": names.get(pk or 0, "A former member"), **_rates(tally)} for pk, tally in ranked],
        "everyone": _rates(sum(people.values(), Counter())),
        "days": [{"day": day, "reviews": days[day], "height": round(100 * days[day] / tallest)} for day in recent],
    }


def _rates(tally: Counter[str]) -> dict[str, float | None]:
    def share(part: float, whole: float) -> float | None:
        return round(100 * part / whole, 1) if whole else None

    return {
        "reviews": tally["reviews"],
        "today": tally["today"],
        "hourly": round(3600 * tally["reviews"] / tally["seconds"]) if tally["seconds"] else None,
        "acceptance": share(tally["accepted"], tally["suggested"]),
        # Positive agreement. Counting the thousands of tags that neither gave would make any two people agree.
        "agreement": share(2 * tally["agreed"], 2 * tally["agreed"] + tally["differed"]),
    }
