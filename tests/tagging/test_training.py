"""The whole loop, on a tiny backbone."""

import csv
import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image
from safetensors.numpy import load_file

from animestudio.bin.moving import delete_for_good, restore
from animestudio.jobs.control import cancel_job, retry_job
from animestudio.jobs.running import Run
from animestudio.pictures.library import delete_pictures
from tagging.engine import extracting, fitting, gantree
from tagging.engine.wd import WdTagger
from tagging.models import Decision, Desk
from tagging.spreading import tagger_of
from tagging.suggesting import SharedFeatures
from tagging.surveying import Survey
from tagging.vocabulary import desk_of
from tests.tagging.tiny import LINKS, save_backbone, save_wd, swatch

HIERARCHY = "\n".join(["child,parent", *map(",".join, LINKS)])


@pytest.fixture(autouse=True)
def _small_tree(monkeypatch):
    monkeypatch.setattr(gantree, "MOST_LEAVES", 3)


def library(count, untagged=0):
    files = {f"{number:03}.png": swatch(number)[0] for number in range(count + untagged)}
    rows = [f"{number:03}.png,{' '.join(swatch(number)[1])},{split_of(number)}" for number in range(count)]
    return files | {"tags.csv": "\n".join(["file,tags,split", *rows]), "hierarchy.csv": HIERARCHY}


def split_of(number):
    return {3: "val", 4: "test"}.get(number % 5, "train")


def test_a_team_trains_reviews_compares_and_rolls_back(me, backbone, sweep_now, monkeypatch):
    files = library(100, 6)
    files["tags.csv"] = (
        files["tags.csv"].replace("000.png,red shadow", "000.png,red").replace("001.png,", "001.png,shadow ")
    )
    me.drop(files)
    ids = list(me.project.pictures.values_list("pk", flat=True))
    assert me.post("choose", most=2) == {"tags": ["cool", "warm"]}
    assert "trained and in use" in me.job("train", backbone=backbone, epochs=15).result["summary"]
    first = desk_of(me.project).version
    assert (first.overall["mAP"] > 95, len(first.curve), first.report["split"]) == (True, 15, "test")

    card = me.post("queue")["cards"][0]
    assert card["id"] in ids[100:]
    colour = swatch(ids.index(card["id"]))[1][0]
    assert card["suggestions"][colour][1]
    assert card["id"] in me.search(colour, suggested=True)
    assert card["id"] not in me.search(colour)
    doubts = me.project.tag_doubts.values_list("picture_id", "tag__name", "missing")
    assert set(doubts) == {(ids[0], "shadow", True), (ids[1], "shadow", False)}
    assert Image.open(io.BytesIO(me.get("heat", card["id"], tag=colour).content)).size == (256, 256)
    assert me.get("home", like=ids[5]).context["cards"][0]["picture"].pk == ids[5]
    ticked = [
        each["picture"].pk
        for each in me.get("confirm", tag="blue").context["cards"]
        if each["guess"] and each["guess"].said
    ]
    assert sorted(ticked) == [ids[101], ids[104]]

    # The model is overruled, and trained again on features that are not computed again.
    me.post("save", card["id"], no=[colour])
    me.post("save_check", tag="shadow", yes=[ids[1]])
    decided = set(Decision.objects.values_list("picture", "tag", "verdict"))
    monkeypatch.setattr(extracting, "describe", None)
    me.job("train", backbone=backbone, epochs=15)
    assert set(Decision.objects.values_list("picture", "tag", "verdict")) == decided
    assert card["id"] not in me.search(colour, suggested=True)
    assert not me.project.tag_doubts.filter(picture=ids[1], settled_by=None)
    assert desk_of(me.project).version.number == 2
    assert me.get("models").context["comparison"]["pictures"] >= 20
    assert all("Model" in me.get(page).text for page in ("dashboard", "clusters"))
    assert "in use" in me.refused("remove", desk_of(me.project).version_id)
    sweep_now()
    me.job("use", first.pk)
    assert desk_of(me.project).version == first

    # The page's heat map is the network's own attention.
    tagger = tagger_of(first)
    model = tagger.model
    features = SharedFeatures(model.fingerprint).get(me.project.pictures.first().sha256)
    inputs = fitting.tensors_of({"x": features.patches[None].astype(np.float32), "A": model.correlations})
    leaves = fitting.tensors_of({"leaves": model.tree.route(model.space.points(features.summary[None]))[0]})
    attention = tagger.network(*inputs.values(), *leaves.values())[1][0].detach().numpy()
    assert model.heat(features, 2).ravel() == pytest.approx(attention[2], abs=1e-4)


def test_a_deleted_picture_leaves_every_page_and_comes_back_with_its_tags(me, owner, backbone, sweep_now):
    me.drop(library(30, 2))
    me.job("train", backbone=backbone, epochs=1)
    project, red = me.project, me.search("red")
    tagged, untagged = project.pictures.get(pk=red[0]), project.pictures.last()

    def check(having):
        assert (me.search("red"), project.tags.get(name="red").count) == (having, len(having))
        living = set(project.pictures.values_list("pk", flat=True))
        assert {card["id"] for card in me.post("queue", count=5)["cards"]} <= living
        assert me.get("dashboard").context["progress"]["untagged"] == 1 + (untagged.pk in living)
        for page, query in [("home", {"cluster": 0}), ("confirm", {"tag": "red"}), ("clusters", {}), ("checks", {})]:
            me.get(page, **query)

    delete_pictures(project, owner, [tagged, untagged])
    check(red[1:])
    me.job("train", backbone=backbone, epochs=1)
    for deletion in project.deletions.all():
        restore(project, deletion)
    check(red)
    delete_pictures(project, owner, [tagged, untagged])
    delete_for_good(project, project.deletions.all())
    sweep_now()
    check(red[1:])
    me.job("use", project.taggers.last().pk)
    assert me.get("models").context["comparison"]


def test_a_survey_does_not_undo_a_change_of_model_made_meanwhile(me, backbone, monkeypatch):
    me.drop(library(30))
    for _ in range(2):
        me.job("train", backbone=backbone, epochs=1)
    other, doubts = me.project.taggers.exclude(pk=desk_of(me.project).version_id).get(), Survey._doubts
    monkeypatch.setattr(Survey, "_doubts", lambda *args: Desk.objects.update(version=other) and doubts(*args))
    me.job("survey")
    assert desk_of(me.project).version == other


def test_a_model_outlasts_its_backbones_place_among_those_on_offer(me, backbone, run_jobs, monkeypatch):
    me.drop(library(30))
    me.post("train", backbone=backbone, epochs=1)
    monkeypatch.delenv("ANIMESTUDIO_MODELS")
    assert me.refused("train", backbone=backbone)
    run_jobs()
    assert me.get("models").context["desk"].version.taught


def test_a_cancelled_run_resumes_and_ends_as_an_unbroken_one_does(me, backbone, run_jobs, monkeypatch):
    me.drop(library(30))
    me.job("train", backbone=backbone, epochs=4)
    job = me.project.jobs.get(pk=me.post("train", backbone=backbone, epochs=4)["id"])
    shares, report = [], Run.progress

    def cancel_midway(run, done, total, note=""):
        if note == "Training":
            shares.append(done)
            if done > 0.5 and job.state != "cancelled":
                cancel_job(job)
                job.state = "cancelled"
                note = "Stopping"  # A new note is never skipped.
        report(run, done, total, note)

    monkeypatch.setattr(Run, "progress", cancel_midway)
    run_jobs()
    assert "Resume" in me.get("models").text
    me.give("red", me.project.pictures.last().pk)  # People carry on meanwhile.
    shares.clear()
    retry_job(job)
    run_jobs()
    resumed, unbroken = me.project.taggers.all()
    assert shares[0] > 0.5
    assert resumed.curve == unbroken.curve


def test_a_team_with_no_tags_names_a_cluster_and_finds_more(me, backbone):
    me.drop({f"{number}.png": swatch(number)[0] for number in range(48)})
    assert "No tag" in me.refused("train", backbone=backbone)
    me.job("survey", backbone=backbone)
    shadowed = {each.pk for each in me.project.pictures.all() if "shadow" in swatch(int(each.name[:-4]))[1]}
    me.give("shadow", *sorted(shadowed)[:3])
    assert {card["picture"].pk for card in me.get("confirm", tag="shadow").context["cards"][:9]} < shadowed

    smallest = min(me.get("clusters").context["rows"], key=lambda row: row["size"])
    atlas = me.get("confirm", cluster=smallest["node"], tag="group").context["atlas"]
    assert "have changed" in me.refused("name_cluster", tag="group", cluster=smallest["node"], atlas="1")
    me.post("name_cluster", tag="group", cluster=smallest["node"], atlas=atlas)
    assert len(me.search("group")) == smallest["size"] < 48


def test_a_wd_tagger_is_fed_bgr_and_only_suggests(me, backbone, pictures, tmp_path, monkeypatch):
    monkeypatch.setattr("tagging.surveying.DEFAULT_BACKBONE", backbone)
    me.job("wd", name=save_wd(tmp_path))
    assert me.search("red_theme", suggested=True) == [pictures[0], pictures[3]]
    assert me.search("blue_theme", suggested=True) == [pictures[2]]
    # One rating only; a character needs 85%; and a tag that it never says is not made.
    assert {name: count for name, _, count in me.get("vocabulary").json()["tags"]} == dict.fromkeys(
        ["rating:general", "blue_theme", "red_theme"], 0
    )
    assert "is a WD tagger" in me.get("models").text

    # A picture that arrives later is the only one that it is shown.
    shown, tag = [], WdTagger.tag
    monkeypatch.setattr(WdTagger, "tag", lambda self, sources, skip: shown.extend(sources) or tag(self, sources, skip))
    me.drop({"later.png": swatch(5)[0]})
    assert (len(shown), len(me.search("blue_theme", suggested=True))) == (1, 2)

    # One that was in the bin during another tagger's run gets its turn when it is restored.
    [blue, later], project = me.search("blue_theme", suggested=True), me.project
    delete_pictures(project, None, project.pictures.filter(pk=blue))
    me.job("wd", name=str(shutil.copytree(tmp_path, tmp_path / "copy")))
    restore(project, project.deletions.get())
    delete_pictures(project, None, project.pictures.filter(pk=later))
    me.job("survey")
    assert me.search("blue_theme", suggested=True) == [blue]
    me.job("use", project.taggers.last().pk)

    (tmp_path / "selected_tags.csv").write_text("name,category\nonly,0")
    me.post("survey")
    me.run_jobs()
    assert "one tag for each" in me.project.jobs.first().error


def test_the_commands_train_and_score_without_a_database(backbone, tmp_path, capsys):
    images, model, out = tmp_path / "images", tmp_path / "model", tmp_path / "scores.csv"
    images.mkdir()
    for name, data in (library(60) | {"empty.png": b"", "old.zip": b"PK"}).items():
        (images / name).write_bytes(data.encode() if isinstance(data, str) else data)
    files = {"tags": images / "tags.csv", "hierarchy": images / "hierarchy.csv", "out": model}
    call_command("tags_train", images, **files, backbone=backbone, epochs=20)
    assert sorted(path.name for path in model.iterdir()) == ["model.safetensors", "report.json"]
    call_command("tags_predict", images, model=model, out=out)
    assert "empty.png is an empty file" in capsys.readouterr().err
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert [row["file"] for row in rows] == [f"{number:03}.png" for number in range(60)]
    for number, row in enumerate(rows):
        assert all(float(row[child]) <= float(row[parent]) for child, parent in LINKS)
        assert [tag for tag in ("red", "green", "blue", "shadow") if float(row[tag]) >= 0.5] == swatch(number)[1]

    with pytest.raises(CommandError, match="already holds a model"):
        call_command("tags_train", images, **files, backbone=backbone)
    with pytest.raises(CommandError, match="holds no trained tagger"):
        call_command("tags_predict", images, model=images, out=out)


def test_fine_tuning_changes_a_copy_of_the_backbone(tmp_path, backbone):
    images, resnet = tmp_path / "images", save_backbone(tmp_path / "resnet", "resnet")
    images.mkdir()
    for name, data in library(20).items():
        (images / name).write_bytes(data.encode() if isinstance(data, str) else data)
    call_command("tags_train", images, "--fine-tune", out=tmp_path / "model", backbone=resnet, epochs=1)
    tuned, frozen = (load_file(folder / "model.safetensors") for folder in (tmp_path / "model/backbone", Path(resnet)))
    assert any((tuned[name] != weights).any() for name, weights in frozen.items())
    call_command("tags_predict", images, model=tmp_path / "model", out=tmp_path / "scores.csv")
    assert len((tmp_path / "scores.csv").read_text().splitlines()) == 21
