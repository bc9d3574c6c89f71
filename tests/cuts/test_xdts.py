import random
from contextlib import suppress

import pytest

from interp.cuts.document import CutError
from interp.cuts.xdts import Cel, read_xdts, xdts_bytes
from tests.cuts.files import cel, xdts

TICK = "SYMBOL_TICK_1"
SHEET = xdts(
    12,
    {3: {"台詞": {2: "ねこ", 3: "SYMBOL_HYPHEN"}}, 5: {"CAM": {0: "PAN"}}},
    A={0: "A001", 1: "SYMBOL_HYPHEN", 2: TICK, 4: "A002", 6: "SYMBOL_TICK_2", 8: "A001", 10: TICK, 14: "A003"},
    B={0: "SYMBOL_NULL_CELL", 5: "1", 7: "SYMBOL_NULL_CELL", 9: TICK},
)


def test_a_sheet_alone_opens_and_comes_out_with_its_timing_names_and_dialogue(newcomer):
    newcomer.drop({"c12.xdts": SHEET})
    assert (newcomer.cut.name, newcomer.column("A"), newcomer.column("B")) == ("c12", "1-o-2-r-1-o-", "x----1-x-o--")
    assert "A1, A2, A3" in newcomer.cut.notes[0]
    again = read_xdts(newcomer.export("xdts"), "again")
    assert again == read_xdts(SHEET, "first")
    assert again.columns[0][1][14] == Cel("A003")
    assert again.paperwork.tracks[0].entries == ((2, ("ねこ",)), (3, ("SYMBOL_HYPHEN",)))


def test_its_marks_become_the_inbetweens_to_draw_once_the_keys_arrive(newcomer):
    newcomer.drop({"c12.xdts": SHEET})
    newcomer.drop({"a_1.png": cel(40), "a_2.png": cel(70)})
    assert [(span["name"], span["count"]) for span in newcomer.state["spans"].values()] == [("A1 to A2", 1)]
    assert newcomer.column("A") == "1-o-2-r-1-o-"


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SHEET,
        SHEET.replace(b"\n", b"\r\n"),
        b"\n" + SHEET,
        SHEET.partition(b"\n")[2],
        SHEET.replace(b'["1"]', b"[1]"),
    ],
    ids=["BOM", "CRLF", "empty line", "no signature", "bare number"],
)
def test_as_other_programs_save_it(saved):
    assert read_xdts(saved, "a") == read_xdts(SHEET, "a")


def test_frames_before_the_start_and_marks_as_on_paper():
    sheet = read_xdts(xdts(6, A={-5: "1", -2: "2", -1: TICK, 2: "○", 3: "3", 4: "×"}), "a")
    assert sheet.columns == [("A", {0: Cel("2"), 2: "tick", 3: Cel("3"), 4: "blank"})]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "Invalid JSON"),
        (b"[" * 10**5, "not a usable"),
        (xdts(10**6, A={}), "duration"),
        (SHEET.decode().encode("cp932"), "not UTF-8"),
    ],
    ids=["empty", "deep", "long", "Shift JIS"],
)
def test_a_bad_sheet_is_refused_by_name(data, message):
    with pytest.raises(CutError, match=rf"c\.xdts.*{message}"):
        read_xdts(data, "c.xdts")


def test_a_damaged_sheet_is_refused_or_survives_a_round_trip():
    chance = random.Random(2)
    for _ in range(500):
        data = bytearray(SHEET)
        data[chance.randrange(len(data))] = chance.choice(b'0159-"A ,')
        with suppress(CutError):
            sheet = read_xdts(bytes(data), "a")
            columns = [(name, {0: "blank"} | column) for name, column in sheet.columns]
            assert read_xdts(xdts_bytes(sheet), "a").columns == columns
