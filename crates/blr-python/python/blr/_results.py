"""Results that are plain dicts, lists and text, and that show as the command shows them."""

import html
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from blr._native import save_report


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


@dataclass(frozen=True)
class Report:
    """What `blr report` writes: one HTML page that loads nothing."""

    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page."""
        save_report(os.path.expanduser(path), self.html)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles from the notebook's.
        size = "width: 100%; height: 80vh; border: 0"
        return f'<iframe sandbox style="{size}" srcdoc="{html.escape(self.html)}"></iframe>'
