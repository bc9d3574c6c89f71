"""Wording that messages share."""


def counted(count: int, noun: str) -> str:
    """Such as "1 picture" or "1,200 pictures"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
