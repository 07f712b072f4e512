"""Results that are plain dicts and lists, and that print as the command prints them."""

import json
from collections.abc import Sequence
from typing import Any


def with_notes(text: str, notes: Sequence[str]) -> str:
    """Return a printed result with its notes beneath it."""
    return "\n".join([text.rstrip("\n"), *(f"note: {note}" for note in notes)])


class Result(dict[str, Any]):
    """What a command gives with `--json`."""

    def __init__(self, data: str, text: str) -> None:
        super().__init__(json.loads(data))
        self._text = text

    def __repr__(self) -> str:
        return with_notes(self._text, self.get("notes", ()))


class Ranking(list[dict[str, Any]]):
    """What `blr compare --json` gives: a dict for each formula, best first."""

    def __init__(self, data: str, text: str, notes: list[str]) -> None:
        super().__init__(json.loads(data))
        self._text = text
        self.notes = notes

    def __repr__(self) -> str:
        return with_notes(self._text, self.notes)
