"""A studio that begins on SQLite, moves to PostgreSQL, Redis and S3, and then runs on machines that share no disk."""

import hashlib
import json
import threading
import zipfile
from contextlib import ExitStack
from io import BytesIO
from types import SimpleNamespace

import psutil
import psycopg
import pytest
from websockets.exceptions import ConnectionClosed

from animestudio.pictures.writer import png_bytes
from tests.cuts.files import cel
from tests.member import Member, next_of
from tests.services.settings import STRETCH
from tests.studio import Studio, Workers, wait_until
from tests.tagging.tiny import save_backbone, save_wd, swatch

SETTINGS = "tests.services.settings"


def keys(*places):
    return {f"c1/A{number:04}.png": png_bytes(cel(x)) for number, x in enumerate(places, 1)}


def swatches(numbers):
    files = {f"{number}.png": swatch(number)[0] for number in numbers}
    return files | {f"{number}.txt": ", ".join(swatch(number)[1]) for number in numbers}


def import_cut(member, files):
    return member.finish(member.post("cuts/import/", {"parcel": member.send(files, 500), "count": 2}))["result"]["cut"]


def draw(member, cut):
    return member.finish(member.post(f"cuts/{cut}/act/", {"type": "draw"})["state"]["job"])


def state_of(member, cut):
    with member.socket(f"cuts/{cut}/") as socket:
        return next_of(socket, "state")


@pytest.fixture(scope="module")
def small(servers, tmp_path_factory):
    """The studio on SQLite, with some of everything in it, backed up while someone edits."""
    folder = tmp_path_factory.mktemp("small")
    backbone = save_backbone(folder / "backbone")
    with Studio(folder / "home", SETTINGS) as studio:
        owner = Member(studio.url).join(studio.setup_link, "owner")
        owner.post("/projects/new/", fields={"name": "Ours"})
        owner.project = 2
        owner.finish(owner.post(f"tags/import/{owner.send(swatches(range(30)))}/"))
        training = owner.post("tags/models/train/", {"backbone": backbone, "epochs": 1, "fewest": 2})
        draw(owner, cut := import_cut(owner, keys(40, 70)))
        name, drawing = next(each for each in state_of(owner, cut)["drawings"].items() if each[1].get("span"))
        owner.post(f"cuts/{cut}/act/", {"type": "remark", "kind": "approved", "drawing": name, "seen": drawing["seen"]})
        owner.upload("old.png", old := png_bytes(cel(9)))
        owner.post("pictures/delete/", fields={"picture": hashlib.sha256(old).hexdigest()})
        owner.finish(training)

        backing_up, added = threading.Thread(target=studio.manage, args=["backup", folder / "busy.zip"]), 0
        backing_up.start()
        while backing_up.is_alive() and (added := added + 1) < 200:
            owner.upload(f"meanwhile{added}.png", swatch(1000 + added)[0])
            backing_up.join(0.2)
        backing_up.join()
        state = state_of(owner, cut)
        owner.close()
        studio.stop()
    assert studio.manage("backup", folder / "last.zip").stderr == ""
    return SimpleNamespace(folder=folder, contents=studio.contents(), cut=cut, state=state, backbone=backbone)


@pytest.fixture(scope="module")
def large(servers, small, tmp_path_factory):
    folder, variables = tmp_path_factory.mktemp("large"), servers.new_studio()
    webs = [Studio(folder / f"web{n}", SETTINGS, variables, ["--no-workers", f"--processes={n}"]) for n in (1, 2)]
    crews = [Workers(folder / f"crew{number}", ["cpu", "gpu"], SETTINGS, variables) for number in range(2)]
    assert webs[0].manage("restore", small.folder / "last.zip").stderr == ""
    moved = webs[1].contents()
    with ExitStack() as stack:
        for web in webs:
            stack.enter_context(web)
        here = Member(webs[0].url, 2).sign_in("owner")
        there = here.at(webs[1].url)
        stack.callback(lambda: (here.close(), there.close()))
        waiting = here.post(f"cuts/{small.cut}/export/", {"format": "png"})
        note = wait_until(lambda: there.job(waiting["id"])["note"], "the job to say why it waits")
        for crew in crews:
            stack.enter_context(crew)
        yield SimpleNamespace(**locals())


def test_a_backup_of_a_busy_studio_has_every_file_of_every_row(small):
    with zipfile.ZipFile(small.folder / "busy.zip") as archive:
        columns, *blocks = map(json.loads, archive.read("tables/pictures_picture.jsonl").splitlines())
        needed = {row[columns.index("sha256")] for block in blocks for row in block}
        assert needed == {name.rpartition("/")[2] for name in archive.namelist() if name.startswith("files/pictures/")}


def test_everything_moves_to_postgresql(small, large):
    assert large.moved["rows"] == small.contents["rows"]
    assert large.moved["files"].items() <= small.contents["files"].items()
    left = small.contents["files"].keys() - large.moved["files"].keys()
    assert {name.rpartition("/")[2] for name in left} == {"lesson.safetensors", "report.json"}  # of no further use
    state = state_of(large.there, small.cut)
    assert all(state[part] == small.state[part] for part in ("document", "drawings", "spans", "remarks"))
    assert b"old.png" in large.there.get("bin/").data
    assert b"thumbnail.png" in large.there.get("tags/clusters/").data


def test_a_job_says_that_it_has_no_worker_and_runs_when_one_comes(large):
    assert large.note.startswith("No cpu worker is running")
    with zipfile.ZipFile(BytesIO(large.there.get(large.here.finish(large.waiting)["download_url"]).data)) as archive:
        assert sum(name.endswith(".png") for name in archive.namelist()) == 4
    wait_until(lambda: large.there.get("jobs/").data.count(b"Takes gpu jobs on ") == 2, "both devices to be listed")


def test_a_second_web_process_answers_on_the_same_port(large):
    first, visitor = psutil.Process(large.webs[1].process.pid), large.here.at(large.webs[1].url)
    first.suspend()
    try:
        assert b"old.png" in visitor.get("bin/").data
    finally:
        first.resume()
        visitor.close()


def helpers_of(large, kind):
    return sum((crew.home / f"ran-{kind}").exists() for crew in large.crews)


def test_a_cuts_spans_spread_over_the_workers(large):
    cut = import_cut(large.here, keys(30, 50, 70, 90, 110))
    assert draw(large.there, cut)["result"] == {"spans": 4}
    assert helpers_of(large, "cuts.span") == 2
    for drawing in state_of(large.here, cut)["drawings"].values():
        assert large.there.get(f"cuts/{cut}/cels/{drawing['cel']}.1.cel").data[16:20] == b"\x89PNG"


def test_a_tagging_run_spreads_and_holds_up_no_in_betweens(small, large, tmp_path):
    here, there = large.here, large.there
    here.finish(here.post(f"tags/import/{here.send(swatches(range(30, 30 + STRETCH)))}/"))
    training = here.post("tags/models/train/", {"backbone": small.backbone, "epochs": 1, "fewest": 2})
    here.finish(here.post(f"cuts/{small.cut}/export/", {"format": "gif"}))
    assert there.job(training["id"])["state"] != "done"
    there.finish(training)
    assert helpers_of(large, "tagging.look") == 2
    picture = there.post("tags/review/queue/")["cards"][0]["id"]
    assert there.get(f"tags/pictures/{picture}/heat.png?tag=red").status == 200

    here.finish(here.post("tags/models/wd/", {"name": save_wd(tmp_path)}))
    assert helpers_of(large, "tagging.say") == 2
    assert b"red_theme" in there.get("tags/?q=red_theme&suggested").data


def test_editors_at_two_servers_see_each_other_through_a_restart_of_redis(servers, large):
    first, last = (large.here.upload(name, data) for name, data in keys(35, 65).items())
    span = large.here.post("spans/new/", fields={"first": first, "last": last})["url"].removeprefix("/projects/2/")
    with large.here.socket(span) as mine, large.there.socket(span) as theirs:
        for count, meanwhile in ((2, lambda: None), (3, servers.redis.stop), (4, servers.redis.start)):
            meanwhile()
            mine.send(json.dumps({"type": "edit", "id": f"e{count}", "patch": {"count": count}}))
            assert next_of(mine, "saved", "refused")["type"] == "saved"
            while next_of(theirs, "state")["edits"]["count"] != count:
                pass
    large.there.finish(large.there.post(f"{span}export/", fields={"format": "zip"}))


def test_reviewers_at_two_servers_never_hold_one_picture(large):
    people = [large.here.invite(f"reviewer{number}", 2).at(large.webs[number % 2].url) for number in range(4)]
    held = []
    threads = [
        threading.Thread(target=lambda p=p: held.extend(p.post("tags/review/queue/", {"count": 3})["cards"]))
        for p in people
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len({card["id"] for card in held}) == 12

    with psycopg.connect(large.variables["ANIMESTUDIO_DATABASE_URL"]) as database:
        [membership] = database.execute("SELECT MAX(id) FROM projects_membership").fetchone()
    with people[-1].socket("jobs/") as socket:
        socket.recv(60)
        large.here.post(f"members/{membership}/remove/")
        with pytest.raises(ConnectionClosed, match="4403"):
            socket.recv(60)
