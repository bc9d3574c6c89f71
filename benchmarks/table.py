"""The results, as they come and as one table."""

from typing import NamedTuple

from benchmarks.cases import Case, duration

HEADS = ("Feature", "Through", "Size", "Time", "Peer", "Peer's time", "Speed over the peer", "Note")


class Row(NamedTuple):
    case: Case
    seconds: float | None = None
    peer_seconds: float | None = None
    note: str = ""
    failed: bool = False

    @property
    def ratio(self):
        return self.seconds and self.peer_seconds and self.peer_seconds / self.seconds

    @property
    def cells(self):
        case, times = self.case, [duration(each) if each else "" for each in (self.seconds, self.peer_seconds)]
        peer, ratio = case.peer.name if case.peer else "", f"{self.ratio:.2f} ×" if self.ratio else ""
        return case.what, case.interface, case.size.label, times[0], peer, times[1], ratio, self.note


def ranked(rows):
    """Failures, then the worst gap first, then the rows with no peer's time in their own order."""
    return sorted(rows, key=lambda row: (not row.failed, row.ratio or float("inf")))


def as_markdown(rows):
    lines = [HEADS, ["---"] * len(HEADS), *(row.cells for row in ranked(rows))]
    return "\n".join("| " + " | ".join(cell.replace("|", "/") for cell in line) + " |" for line in lines)


def as_text(rows):
    lines = [HEADS, *(row.cells for row in ranked(rows))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
