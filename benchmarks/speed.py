"""Time every feature through every interface, at the usual size and at ten times that, beside its peer.

Rows are printed as they are measured. The table follows, with the worst gap first, even after Ctrl+C.
"""

import argparse
import sys
import time
import traceback
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.cases import INTERFACES, SIZES, MissingError, Timed
from benchmarks.table import Row, as_markdown, as_text
from benchmarks.timings import CASES
from tagging.engine.basics import DEFAULT_BACKBONE


def read_options(argv):
    others = "Sub-commands, each with its own --help: faults, load, and the scores tagger, poses and film."
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__, epilog=others)
    features = list(dict.fromkeys(case.feature for case in CASES))
    for name, choices in (("features", features), ("sizes", SIZES), ("interfaces", INTERFACES)):
        parser.add_argument(
            f"--{name}", nargs="+", choices=choices, default=choices, metavar="NAME", help=" ".join(choices)
        )
    parser.add_argument("--all", action="store_true", help="also the long rows that repeat another row's work")
    parser.add_argument("--data", type=Path, metavar="DIR", help="with any of keys/, cut/, tags/ and poses.json")
    parser.add_argument(
        "--rife", metavar="COMMAND", help="takes two keys and a folder, and prints five frames' seconds"
    )
    parser.add_argument("--backbone", default=DEFAULT_BACKBONE, help="a hub name or folder (default: %(default)s)")
    parser.add_argument("--markdown", action="store_true", help="print the table as Markdown")
    parser.add_argument("--list", action="store_true", help="print the table without measuring anything")
    options = parser.parse_args(argv)
    if options.data and not any((options.data / name).exists() for name in ("keys", "cut", "tags", "poses.json")):
        parser.error(f"{options.data} has none of keys/, cut/, tags/ and poses.json")
    return options


def chosen(cases, options):
    return [
        case
        for case in cases
        if case.feature in options.features and case.size.name in options.sizes
        if case.interface in options.interfaces and (options.all or not case.long)
    ]


def measure(bench, case):
    ours, peer, notes, failed = None, None, [], False
    try:
        found = case.measure(bench, case.size.value)
        ours, note = found if isinstance(found, Timed) else Timed(found)
        notes.append(note)
        peer = case.peer and case.peer.measure(bench, case.size.value)
    except MissingError as error:
        notes.append(str(error))
    except Exception as error:  # noqa: BLE001 (one row must not stop the rest)
        if isinstance(error.__context__, KeyboardInterrupt):  # It ended the browser, which then could not be closed.
            raise KeyboardInterrupt from None
        traceback.print_exc()
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:100]}"
        notes.append(f"{'The peer failed' if ours else 'Failed'}: {cause}")
        failed = True
    return Row(case, ours, peer, "; ".join(filter(None, notes)), failed)


def main(argv=None):
    options, rows, began = read_options(argv), [], time.monotonic()
    cases, show = chosen(CASES, options), as_markdown if options.markdown else as_text
    if options.list:
        print(show([Row(case) for case in cases]))
        return 0
    with Bench(options) as bench:
        try:
            for number, case in enumerate(cases, 1):
                rows.append(measure(bench, case))
                progress = f"[{number}/{len(cases)}, {time.monotonic() - began:.0f} s]"
                print(progress, " · ".join(filter(None, rows[-1].cells)), file=sys.stderr, flush=True)
        finally:
            print(show(rows), flush=True)
    return int(any(row.failed for row in rows))
