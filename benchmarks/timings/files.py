"""Backups, and adding a picture."""

from benchmarks.cases import Cases, counted, typical
from benchmarks.data import LARGE, USUAL
from benchmarks.peers import TAR

cases = Cases()
STUDIOS = counted(50, "pictures")


@cases.add("backup", "Back up", "command", STUDIOS, TAR)
def back_up(bench, count):
    return bench.once(("backup", count), lambda: _backed_up(bench, count))[0]


def _backed_up(bench, count):
    owner, path = bench.project("backup"), bench.folder() / "studio.zip"
    wanted = count - owner.api("GET pictures?limit=1")["count"]
    owner.finish(owner.post(f"tags/import/{owner.send(bench.data.tagged_files(wanted))}/"))
    return bench.command("backup", path, in_studio=True), path


@cases.add("backup", "Restore", "command", STUDIOS)
def restore(bench, count):
    path = bench.once(("backup", count), lambda: _backed_up(bench, count))[1]
    return bench.command("restore", path)


@cases.add("upload", "Upload a picture", "api", [USUAL, LARGE])
def upload_by_api(bench, size):
    owner = bench.project()
    return typical(lambda: owner.api("POST pictures", fields={"file": bench.data.key_files(size).popitem()}), 2)


@cases.add("upload", "Upload a picture", "page", [USUAL, LARGE])
def upload_by_page(bench, size):
    owner = bench.project()
    return typical(lambda: owner.upload(*bench.data.key_files(size).popitem()), 2)
