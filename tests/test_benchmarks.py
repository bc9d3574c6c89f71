"""The benchmark command's table. Nothing here judges a time."""

import pytest

from benchmarks import speed
from benchmarks.cases import INTERFACES, Cases, MissingError, Peer, Timed, counted
from benchmarks.timings import CASES


def rows_of(printed):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.splitlines()[2:]]


def test_the_worst_gap_comes_first_and_a_failure_stops_nothing(monkeypatch, capsys):
    def absent(*_):
        raise MissingError("No peer here")

    cases, sizes = Cases(), counted(1, "things")[:1]
    cases.add("made-up", "broken", "engine", sizes)(lambda *_: 1 / 0)
    cases.add("made-up", "alone", "engine", sizes, Peer("other", absent))(lambda *_: Timed(0.002, "a note"))
    cases.add("made-up", "ahead", "engine", sizes, Peer("other", lambda *_: 3))(lambda *_: 1)
    cases.add("made-up", "behind", "engine", sizes, Peer("other", lambda *_: 1))(lambda *_: 2)
    monkeypatch.setattr(speed, "CASES", cases)
    assert speed.main(["--markdown"]) == 1
    assert [[row[0], row[3], *row[5:]] for row in rows_of(capsys.readouterr().out)] == [
        ["broken", "", "", "", "Failed: ZeroDivisionError: division by zero"],
        ["behind", "2.00 s", "1.00 s", "0.50 ×", ""],
        ["ahead", "1.00 s", "3.00 s", "3.00 ×", ""],
        ["alone", "2.00 ms", "", "", "a note; No peer here"],
    ]


def test_every_row_has_both_sizes():
    assert {case.interface for case in CASES} == set(INTERFACES)
    usual, large = ({case[:3] for case in CASES if case.size.name == name} for name in ("usual", "large"))
    assert usual == large


def test_a_chosen_row_runs_beside_its_peer(capsys):
    assert speed.main(["--features", "pose-search", "--sizes", "usual", "--interfaces", "engine", "--markdown"]) == 0
    [row] = rows_of(capsys.readouterr().out)
    assert row[:3] == ["Search poses", "engine", "10,000 poses"]
    assert row[6].endswith("×")


def test_a_data_folder_with_nothing_to_use_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        speed.main(["--data", str(tmp_path)])
    assert "has none of keys/" in capsys.readouterr().err
