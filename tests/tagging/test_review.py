import zipfile
from datetime import timedelta

import numpy as np
import pytest
from asgiref.sync import sync_to_async
from django.db import OperationalError
from django.utils import timezone

from animestudio.database import chunks
from tagging import dashboard, exporting, importing, sample
from tagging.engine.lesson import ABSENT, NO, UNKNOWN, YES
from tagging.engine.names import named
from tagging.forms import ExportForm, TrainingForm
from tagging.versions import chosen_tags, labels_of
from tagging.vocabulary import vocabulary_of


def first_card(person):
    return person.post("queue")["cards"][0]


def labels(me, picture, *names):
    known = vocabulary_of(me.project)
    return labels_of(me.project, np.array([picture]), [known.need(name) for name in names])[0].tolist()


def test_another_projects_picture_cannot_be_tagged(person, outsider, pictures):
    them = person(outsider)
    them.project = outsider.memberships.get().project
    assert "not in this project" in them.refused("save_grid", tag="hat", yes=pictures)


async def test_the_dashboard_hears_of_a_review_and_an_outsider_does_not(open_socket, me, pictures, owner, outsider):
    path = f"/ws/projects/{me.project.pk}/tags/"
    assert not (await open_socket(outsider, path)).accepted
    socket = await open_socket(owner, path)
    before = await socket.receive()
    await sync_to_async(me.give)("hat", pictures[0])
    assert await socket.receive() != before


async def test_the_dashboard_connects_again_after_an_outage(open_socket, project, owner, monkeypatch):
    def fail(project_id):
        raise OperationalError

    monkeypatch.setattr("animestudio.projects.sockets.LOOK_S", 0.05)
    socket = await open_socket(owner, f"/ws/projects/{project.pk}/tags/")
    await socket.receive()
    monkeypatch.setattr("tagging.consumers.pulse", fail)
    assert await socket.receive() == {"closed": None}


def test_progress_counts_the_pictures_done(project, owner, pictures, monkeypatch, tmp_path):
    for module in (importing, exporting):
        monkeypatch.setattr(module, "chunks", lambda items, *_: chunks(items, 3))
    done = []
    importing.give_tags(project, owner, {pk: named(["hat"]) for pk in pictures}, lambda count, *_: done.append(count))
    exporting.export(project, ExportForm(format="csv"), tmp_path / "tags.zip", lambda count, *_: done.append(count))
    assert done == [0, 3, 0, 3]


def test_a_review_that_is_sent_again_counts_once(me, person, reviewer, pictures):
    other, picture = person(reviewer), first_card(me)["id"]
    first, second = {"yes": ["hat"], "second_opinion": True}, {"yes": ["scarf"], "blind": True, "reviews": 1}
    answers = [me.post("save", picture, **first), other.post("save", picture, **second)]
    assert [me.post("save", picture, **first), other.post("save", picture, **second)] == answers
    assert (me.project.tag_reviews.count(), me.project.tag_disputes.count()) == (2, 2)
    assert me.post("save", picture, yes=["hat", "smile"]) != answers[0]


def test_a_second_opinion_is_blind_and_a_disagreement_waits_to_be_settled(me, person, reviewer, pictures):
    other, picture = person(reviewer), first_card(me)["id"]
    me.post("save", picture, yes=["hat", "smile"], suggested=["hat"], second_opinion=True, seconds=6)
    assert first_card(me)["id"] != picture
    card = first_card(other)
    assert (card["id"], card["blind"], card["verdicts"]) == (picture, True, {})
    assert other.post("save", picture, yes=["scarf", "smile"], blind=True, reviews=1)["disputes"] == 2
    assert me.tags(picture) == {"hat", "smile"}
    assert labels(me, picture, "hat", "smile") == [UNKNOWN, YES]
    assert "owner: yes. reviewer: no." in me.get("checks").text
    team = dashboard.team(me.project)
    assert (team["everyone"]["agreement"], team["everyone"]["acceptance"]) == (50, 100)
    assert {each["name"]: each["hourly"] for each in team["people"]} == {"owner": 600, "reviewer": None}

    settling = me.post("save_check", tag="hat", no=[picture])["change"]
    assert (me.tags(picture), dashboard.progress(me.project)["disputes"]) == ({"smile"}, 1)
    me.post("revert", settling)
    assert (me.tags(picture), dashboard.progress(me.project)["disputes"]) == ({"hat", "smile"}, 2)


def test_a_late_save_does_not_overwrite_whoever_took_the_picture_over(me, person, reviewer, pictures):
    other, picture = person(reviewer), first_card(me)["id"]
    me.project.tag_entries.update(held_until=timezone.now() - timedelta(seconds=1))
    assert first_card(other)["id"] == picture
    other.post("save", picture, yes=["hat"])
    assert me.post("save", picture, no=["hat"])["disputes"] == 1
    assert me.tags(picture) == {"hat"}


def test_undoing_a_review_puts_the_picture_back(me, pictures):
    picture = first_card(me)["id"]
    change = me.post("save", picture, yes=["hat"])["change"]
    assert me.post("queue", skip=first_card(me)["id"])["cards"][0]["id"] == pictures[2]
    me.post("revert", change)
    assert (first_card(me)["id"], me.tags(picture)) == (picture, set())
    assert dashboard.progress(me.project)["untagged"] == 4
    assert "already" in me.refused("revert", change)


def test_a_revert_leaves_later_decisions_alone(me, person, reviewer, pictures):
    change = me.give("hat", *pictures[:2])
    person(reviewer).give("hat", no=pictures[:1])
    person(reviewer).give("hat", pictures[0])
    assert "their own" in person(reviewer).refused("revert", change)
    assert me.post("revert", change) == {"kept": 1}
    assert me.search("hat") == pictures[:1]
    assert "reverted" in me.get("history", picture=pictures[1]).text


def test_a_missing_tag_is_not_a_no(me, pictures):
    me.edit("add", "cat_ears")
    me.edit("link", "cat_ears", "ears")
    me.post("queue")
    me.post("save", pictures[0], yes=["smile"])
    me.give("hat", pictures[1])
    me.give("cat_ears", pictures[2])
    me.give("ears", no=[pictures[2]])
    assert [labels(me, picture, "smile", "cat_ears", "hat") for picture in pictures[:3]] == [
        [YES, ABSENT, UNKNOWN],
        [UNKNOWN, UNKNOWN, YES],
        [UNKNOWN, NO, UNKNOWN],
    ]


@pytest.mark.parametrize("body", [{"yes": "hat"}, {"yes": ["x" * 200]}, {"yes": [" "]}, {"seconds": -1}])
def test_a_bad_review_is_refused_whole(me, pictures, body):
    me.post("queue")
    assert me.refused("save", pictures[0], **body)
    assert not me.project.tag_changes.exists()


def test_the_sample_project_offers_tagged_variants(me, project, owner, monkeypatch):
    monkeypatch.setattr(sample, "COUNT", 5)
    assert "for the sample project" in me.refused("sample")
    sample.add_sample_tags(project)
    assert "Draw tagged samples" in me.get("home").text
    me.job("sample")
    assert (len(me.search("")), len(me.search("clothing"))) == (5, 4)
    assert "Draw tagged samples" not in me.get("home").text


def test_the_hierarchy_counts_what_a_search_would_find(me, pictures):
    me.give("hat", *pictures[:2])
    me.give("cap", *pictures[1:3])
    for tag in ("hat", "cap"):
        me.post("edit", action="link", tag=tag, other="headwear", apply=True)
    listed = me.client.get(f"/projects/{me.project.pk}/tags/hierarchy/vocabulary/?implied=1").json()["tags"]
    assert {name: count for name, _, count in listed}.items() >= {"hat": 2, "cap": 2, "headwear": 3}.items()


def test_a_tag_that_is_made_meanwhile_stops_no_export_or_training(me, pictures, tmp_path):
    me.give("hat", *pictures[:3])
    known, path = vocabulary_of(me.project), tmp_path / "tags.zip"
    exporting.export(me.project, ExportForm(format="csv"), path, lambda *_: me.give("brand_new", *pictures[:3]))
    with zipfile.ZipFile(path) as archive:
        assert archive.read("tags.csv").count(b"brand_new hat") == 3
    assert chosen_tags(me.project, known, TrainingForm().choice) == [known.need("hat")]
