"""Run mixed jobs, edits and reviews while processes are killed, Redis restarts, the disk fills and sockets drop.

Then check that every job ended once, and that all that was acknowledged is there. To fill a disk it mounts a small one
of its own, which takes Linux and root.
"""

import argparse
import io
import json
import logging
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Event

import psutil
from PIL import Image
from urllib3.exceptions import HTTPError
from websockets.exceptions import WebSocketException

from animestudio.pictures.writer import png_bytes
from benchmarks.setups import SETUPS, running
from tests.cuts.files import cel
from tests.member import Member, RefusalError, next_of
from tests.tagging.tiny import save_backbone, swatch

INTERRUPTIONS = (HTTPError, WebSocketException, OSError, RefusalError)
DISK_MB = 700
FULL_S = 8
KINDS = {"span export": 25, "cut import": 20, "cut drawing": 15, "cut export": 15, "tag import": 13, "tag export": 9}
KINDS |= {"training": 1, "survey": 2}


class Trial:
    def __init__(self, setup, backbone, seed):
        self.setup, self.backbone, self.random, self.ended = setup, backbone, random.Random(seed), Event()
        self.owner = Member(setup.webs[0].url).join(setup.webs[0].setup_link, "owner")
        self.tally, self.numbers = Counter(), count(100)
        self.jobs, self.edits, self.reviews, self.imports = set(), [], [], {}

        owner = self.owner
        owner.post("/projects/new/", fields={"name": "Faults"})
        owner.project = 2
        owner.finish(owner.post(f"tags/import/{owner.send(self.swatches(range(40)))}/"))
        self.pictures = [owner.upload(f"{n}.png", swatch(n)[0]) for n in range(40)]
        keys = {end: owner.upload(f"{end}.png", png_bytes(cel(x))) for end, x in (("first", 40), ("last", 70))}
        self.spans = [int(owner.post("spans/new/", fields=keys)["url"].split("/")[-2]) for _ in range(20)]
        self.cuts = [owner.finish(self.import_cut(owner))["result"]["cut"] for _ in range(3)]

    def anywhere(self):
        return self.owner.at(self.random.choice(self.setup.webs).url)

    @staticmethod
    def swatches(numbers):
        return {f"{n}.png": swatch(n)[0] for n in numbers} | {f"{n}.txt": ", ".join(swatch(n)[1]) for n in numbers}

    def import_cut(self, member):
        name = f"c{next(self.numbers)}"
        files = {f"{name}/A{n}.png": png_bytes(cel(30 + 30 * n + self.random.randrange(15))) for n in range(1, 4)}
        return member.post("cuts/import/", {"parcel": member.send(files), "name": name, "count": 3})

    def start_job(self, member, kind):
        span, cut = self.random.choice(self.spans), self.random.choice(self.cuts)
        match kind:
            case "span export":
                return member.post(f"spans/{span}/export/", fields={"format": self.random.choice(["zip", "gif"])})
            case "cut import":
                return self.import_cut(member)
            case "cut drawing":
                cut = self.random.randint(self.cuts[0], self.cuts[0] + self.tally["cut import"] // 2)
                return member.post(f"cuts/{cut}/act/", {"type": "draw"})["state"]["job"]
            case "cut export":
                return member.post(f"cuts/{cut}/export/", {"format": self.random.choice(["png", "gif", "archive"])})
            case "tag import":
                numbers = [next(self.numbers) for _ in range(8)]
                job = member.post(f"tags/import/{member.send(self.swatches(numbers))}/")
                self.imports[job["id"]] = numbers
                return job
            case "tag export":
                return member.post("tags/export/", {"format": "csv", "pictures": True})
            case "training":
                return member.post("tags/models/train/", {"backbone": self.backbone, "epochs": 2, "fewest": 2})
        return member.post("tags/models/survey/", {"backbone": self.backbone})

    def start_jobs(self, total, seconds):
        while len(self.jobs) < total and not self.ended.wait(seconds / total):
            [kind] = self.random.choices(list(KINDS), list(KINDS.values()))
            with suppress(*INTERRUPTIONS):
                self.jobs.add(self.start_job(self.anywhere(), kind)["id"])
                self.tally[kind] += 1

    def edit(self):
        """Each anchor has a name of its own, so that a lost one shows."""
        while not self.ended.wait(0.3):
            span = self.random.choice(self.spans)
            with suppress(*INTERRUPTIONS), self.anywhere().socket(f"spans/{span}/") as editor:
                for left in reversed(range(self.random.randint(2, 5))):
                    name = f"a{next(self.numbers)}"
                    anchor = {"side": 0, "point": [40, 60], "places": [[0.5, 55, 55 + self.random.random()]]}
                    editor.send(json.dumps({"type": "edit", "id": name, "patch": {"anchors": {name: anchor}}}))
                    if not left:  # With an edit on its way, and no farewell.
                        editor.socket.shutdown(socket.SHUT_RDWR)
                        self.tally["dropped sockets"] += 1
                    elif next_of(editor, "saved", "refused", seconds=60)["type"] == "saved":
                        self.edits.append((span, name))
                        time.sleep(0.2)

    def review(self):
        while not self.ended.wait(0.3):
            picture, tag = self.random.choice(self.pictures), f"seen_{self.random.randrange(60)}"
            with suppress(*INTERRUPTIONS):
                change = self.anywhere().post(f"tags/pictures/{picture}/save/", {"yes": [tag]})["change"]
                self.reviews.append((change, picture, tag))

    def do_harm(self, kills, seconds, disk):
        setup = self.setup
        harms = [self.kill_web] * (kills // 4) + [self.kill_worker] * (kills - kills // 4)
        harms += [self.kill_crew] * 2 * bool(setup.crews) + [self.restart_redis] * bool(setup.servers)
        self.random.shuffle(harms)
        harms.insert(len(harms) // 2, lambda: self.fill(disk) if disk else None)
        for harm in harms:
            time.sleep(self.random.uniform(0.5, 1.5) * seconds / len(harms))
            harm()

    def kill_web(self):
        self.random.choice(self.setup.webs).restart()
        self.tally["kills of a web process"] += 1

    def kill_crew(self):
        self.random.choice(self.setup.crews).restart()
        self.tally["kills of a machine of workers"] += 1

    def kill_worker(self):
        """The busiest, since an idle one has nothing to lose."""
        machines = self.setup.crews or self.setup.webs
        while not (busy := [each for machine in machines for each in machine.children() if _is_at_work(each, machine)]):
            if self.ended.wait(0.02) or not self.submitting.running():
                busy = [each for each in machines[0].children() if "spawn_main" in " ".join(each.cmdline())]
                break
        with suppress(psutil.NoSuchProcess):
            self.random.choice(busy).kill()
            self.tally["kills of a worker"] += 1

    def restart_redis(self):
        self.setup.servers.redis.stop()
        time.sleep(3)
        self.setup.servers.redis.start()
        self.tally["restarts of Redis"] += 1

    def fill(self, disk):
        """Whatever is freed meanwhile is filled again."""
        until = time.monotonic() + FULL_S
        with (disk / "filling").open("wb", buffering=0) as filling:
            while time.monotonic() < until:
                try:
                    filling.write(bytes(2**20))
                except OSError:
                    time.sleep(0.05)
        (disk / "filling").unlink()
        self.tally["seconds of a full disk"] += FULL_S
        servers = self.setup.servers
        for server in (servers.postgres, servers.garage) if servers else ():
            if server.process.poll() is not None:  # As a service manager would.
                server.start()

    def run(self, jobs, kills, seconds, disk):
        with ThreadPoolExecutor(4) as pool:
            people = [pool.submit(each) for each in (self.edit, self.edit, self.review)]
            self.submitting = pool.submit(self.start_jobs, jobs, seconds)
            try:
                self.do_harm(kills, seconds, disk)
                self.submitting.result()
            finally:
                self.ended.set()
        for person in people:
            person.result()
        with self.owner.socket("jobs/") as feed:
            waiting = {0}
            while waiting:
                for job in json.loads(feed.recv(300))["jobs"]:
                    (waiting.add if job["state"] in ("queued", "running") else waiting.discard)(job["id"])
                waiting.discard(0)

    def check(self, backup):
        """From a backup, which also fails if any row lacks its file. Returns what is wrong."""
        wrong = self.setup.webs[0].manage("backup", backup).stderr.splitlines()
        jobs, spans, cuts, tags, pictures, reviews, decisions, parts = _tables(backup)
        decided = {
            (each["picture_id"], tags[each["tag_id"]]["name"]) for each in decisions.values() if each["verdict"] > 0
        }
        named = {each["name"]: pk for pk, each in pictures.items()}
        wrong += [f"job {pk} is gone" for pk in self.jobs - jobs.keys()] + [f"part {pk} is left" for pk in parts]
        wrong += [f"edit {each} is lost" for each in self.edits if each[1] not in spans[each[0]]["edits"]["anchors"]]
        wrong += [
            f"review {each} is lost" for each in self.reviews if each[0] not in reviews or each[1:] not in decided
        ]

        imported = Counter(
            job["params"]["name"] for job in jobs.values() if (job["kind"], job["state"]) == ("cuts.import", "done")
        )
        if imported != Counter(cut["name"] for cut in cuts.values() if cut["project_id"] == self.owner.project):
            wrong.append("the cuts are not those whose imports finished")
        for pk, job in jobs.items():
            self.tally[f"jobs {job['state']}{job['error'] and ': ' + job['error']}"] += 1
            self.tally["attempts cut short"] += job["crashes"]
            if job["state"] != "done":
                wrong += [f"job {pk}, {job['kind']}, gives no reason"] * (
                    not job["error"] or "unexpected" in job["error"]
                )
            elif job["output_name"]:
                data = io.BytesIO(self.owner.get(f"jobs/{pk}/download").data)
                whole = (
                    zipfile.ZipFile(data).testzip() is None
                    if zipfile.is_zipfile(data)
                    else Image.open(data).n_frames > 1
                )
                wrong += [f"job {pk}'s file is damaged"] * (not whole)
            elif any((named.get(f"{n}.png"), swatch(n)[1][0]) not in decided for n in self.imports.get(pk, ())):
                wrong.append(f"job {pk} lost a picture or a tag")
        self.tally.update({"acknowledged edits": len(self.edits), "acknowledged reviews": len(self.reviews)})
        return wrong


def _is_at_work(process, machine):
    """Whether the machine's log last shows it beginning a job."""
    lines = [line for line in machine.log.splitlines()[-60:] if f"[{process.pid}] animestudio.jobs" in line]
    return bool(lines) and "began" in lines[-1]


def _tables(backup):
    names = [
        "jobs_job",
        "interp_span",
        "cuts_cut",
        "tagging_tag",
        "pictures_picture",
        "tagging_review",
        "tagging_decision",
    ]
    with zipfile.ZipFile(backup) as archive:
        tables = []
        for name in names:
            columns, *blocks = map(json.loads, archive.read(f"tables/{name}.jsonl").splitlines())
            tables.append({row[0]: dict(zip(columns, row, strict=True)) for block in blocks for row in block})
    return *tables, [pk for pk, job in tables[0].items() if job["whole_id"]]


@contextmanager
def small_disk(folder):
    """Gives the folder if it is now a disk of its own, and else None."""
    folder.mkdir()
    if sys.platform != "linux" or os.geteuid():
        print("The disk is not filled, since mounting one takes Linux and root.")
        yield None
        return
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m,mode=755", "none", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, action="append", help="default: both")
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--kills", type=int, default=24)
    parser.add_argument("--seconds", type=float, default=70, help="over which both are spread, besides restarts")
    parser.add_argument("--seed", type=int, default=0)
    logging.getLogger("websockets").setLevel(logging.CRITICAL)  # Of the sockets that are dropped on purpose.
    options, failed = parser.parse_args(argv), False
    for name in options.setup or SETUPS:
        with tempfile.TemporaryDirectory() as scratch:
            (scratch := Path(scratch)).chmod(0o755)
            backbone, os.environ["ANIMESTUDIO_MODELS"] = save_backbone(scratch / "backbone"), str(scratch)
            with small_disk(scratch / "disk") as disk, running(name, scratch / "disk", crews=2) as setup:
                began, trial = time.monotonic(), Trial(setup, backbone, options.seed)
                trial.run(options.jobs, options.kills, options.seconds, disk)
                wrong = trial.check(scratch / "after.zip")
                logs = "\n".join(machine.earlier_log + machine.log for machine in (*setup.webs, *setup.crews))
        print(f"{name}, {time.monotonic() - began:.0f} s")
        for what, number in sorted(trial.tally.items()):
            print(f"  {number:5} {what}")
        print("\n".join([*wrong, logs]) if wrong else "  Nothing was lost or done twice.", flush=True)
        failed |= bool(wrong)
    sys.exit(failed)


if __name__ == "__main__":
    main()
