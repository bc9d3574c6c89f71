"""Animators drag anchors, each in a span of their own, while reviewers tag and jobs run.

An animator drags for a second at 60 pointer events a second, lets go, fetches the frames as the editor does, and looks
at them for a while. A reviewer takes a picture, views it and saves. The people are simulated in this one process, on
the same cores as the studio.
"""

import argparse
import json
import math
import random
import struct
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np

from animestudio.character import SAMPLE_SPANS, draw_character
from animestudio.pictures.writer import png_bytes
from animestudio.serving import allow_open_files
from benchmarks.setups import SETUPS, running
from tagging.engine.variants import variants
from tests.member import Member, next_of

DRAG_S, EVENTS_A_SECOND = 1, 60
LOOKING_S, REVIEWING_S = (2, 6), (1, 3)


class Room:
    def __init__(self, setup, size, animators, reviewers):
        self.times, self.errors, self.ended = defaultdict(list), [], Event()
        self.owner = owner = Member(setup.webs[0].url).join(setup.webs[0].setup_link, "owner")
        owner.post("/projects/new/", fields={"name": "Load"})
        owner.project = 2
        files = {name: png_bytes(pixels) for name, pixels, _ in variants(40 * reviewers)}
        importing = owner.post(f"tags/import/{owner.send(files)}/")

        def person(number, role):
            return owner.invite(f"person{role}-{number}", role).at(setup.webs[number % len(setup.webs)].url)

        self.reviewers = [person(number, 2) for number in range(reviewers)]
        self.animators = [self.open_span(person(number, 3), number, size) for number in range(animators)]
        owner.finish(importing)

    @staticmethod
    def open_span(member, number, size):
        poses = SAMPLE_SPANS[number % len(SAMPLE_SPANS)][1:]
        keys = {
            end: member.upload(
                f"{end}{number}.png", png_bytes(draw_character(replace(pose, head=pose.head + number), size))
            )
            for end, pose in zip(("first", "last"), poses, strict=True)
        }
        span = member.post("spans/new/", fields=keys)["url"].removeprefix(f"/projects/{member.project}/")
        editor = member.socket(span)
        return member, span, editor, next_of(editor, "state")

    @contextmanager
    def timed(self, what):
        began = time.perf_counter()
        yield
        self.times[what].append(time.perf_counter() - began)

    def animate(self, member, _, editor, state):
        with editor, ThreadPoolExecutor(6) as browser:
            number = 0
            while not self.ended.wait(random.uniform(*LOOKING_S)):
                frame = state["frames"][len(state["frames"]) // 2]
                key = state["keys"][frame["side"]]
                at = 2 * random.randrange(len(key["vertices"]) // 2)
                anchor = {"side": frame["side"], "point": key["vertices"][at : at + 2]}
                anchor, number = self.drag(editor, anchor, frame, frame["vertices"][at : at + 2], number)
                with self.timed("Release to all exact frames"):
                    with self.timed("Release to saved"):
                        editor.send(
                            json.dumps({"type": "edit", "id": f"e{number}", "patch": {"anchors": {"a": anchor}}})
                        )
                        revision = next_of(editor, "saved", "refused")["revision"]
                    while (state := next_of(editor, "state", "failed"))["revision"] < revision:
                        pass
                    list(browser.map(member.get, [each["url"] for each in state["frames"][1:-1]]))

    def drag(self, editor, anchor, frame, start, number):
        """An answer is also the answer to every earlier event that it passed over."""
        unanswered, began = {}, time.perf_counter()

        def listen(until):
            with suppress(TimeoutError):
                while unanswered:
                    if isinstance(reply := editor.recv(max(0, until - time.perf_counter())), bytes):
                        for each in [each for each in unanswered if each <= struct.unpack_from("<I", reply)[0]]:
                            self.times["Drag"].append(time.perf_counter() - unanswered.pop(each))

        for step in range(1, DRAG_S * EVENTS_A_SECOND + 1):
            anchor = anchor | {"places": [[frame["t"], start[0] + step / 2, start[1] + 9 * math.sin(step / 9)]]}
            unanswered[number := number + 1] = time.perf_counter()
            editor.send(json.dumps({"type": "drag", "number": number, "t": frame["t"], "id": "a", "anchor": anchor}))
            listen(due := began + step / EVENTS_A_SECOND)
            time.sleep(max(0, due - time.perf_counter()))
        listen(time.perf_counter() + 60)
        assert not unanswered, "A drag was never answered"
        return anchor, number

    def review(self, member):
        while not self.ended.wait(random.uniform(*REVIEWING_S)):
            with self.timed("Next picture, with its pixels"):
                [card] = member.post("tags/review/queue/")["cards"]
                member.get(f"tags/pictures/{card['id']}/view.png")
            with self.timed("Save a review"):
                member.post(f"tags/pictures/{card['id']}/save/", {"yes": [f"tag_{random.randrange(30)}", "solo"]})

    def keep_workers_busy(self):
        while not self.ended.is_set():
            member, span, *_ = random.choice(self.animators)
            with self.timed("Export a span"):
                member.finish(member.post(f"{span}export/", fields={"format": "zip"}))

    def run(self, seconds):
        work = [(self.animate, *each) for each in self.animators] + [(self.review, each) for each in self.reviewers]
        work += [(self.keep_workers_busy,)] * 2
        with ThreadPoolExecutor(len(work)) as pool:
            people = [pool.submit(*each) for each in work]
            time.sleep(seconds)
            self.ended.set()
        self.errors += [repr(error) for person in people if (error := person.exception())]


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, action="append", help="default: both")
    parser.add_argument("--animators", type=int, default=20)
    parser.add_argument("--reviewers", type=int, default=10)
    parser.add_argument("--size", type=int, nargs=2, default=(1920, 1080), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args(argv)
    for name in options.setup or SETUPS:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch).chmod(0o755)
            with running(name, Path(scratch)) as setup:
                allow_open_files()  # For the people. The studio has started, and had to see to its own.
                room = Room(setup, tuple(options.size), options.animators, options.reviewers)
                room.run(options.seconds)
                logs = [line for machine in (*setup.webs, *setup.crews) for line in machine.log.splitlines()]
        errors = room.errors + [line for line in logs if " ERROR " in line]
        print(f"{name}: {len(errors)} errors", *errors[:20], sep="\n  ")
        print("| Step, in ms | Count | Median | 95th | 99th |\n| --- | --- | --- | --- | --- |")
        for what, times in sorted(room.times.items()):
            figures = " | ".join(f"{1000 * each:,.0f}" for each in np.percentile(times, [50, 95, 99]))
            print(f"| {what} | {len(times):,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
