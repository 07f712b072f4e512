"""The warnings that carry the command's notes."""

import warnings
from collections.abc import Iterable, Sequence


class FitWarning(UserWarning):
    """A fit is in doubt: an input is wild, or the rows contradict the prior that was stated."""


class SkippedRowsWarning(UserWarning):
    """Rows were left out of a fit because they lack a value that the formula uses."""


class UnusualRowsWarning(UserWarning):
    """Rows are unlike the fitted ones, as by a new level, a far value or a missing weight."""


class RenamedPriorWarning(UserWarning):
    """A model from release 0.1.0 had the prior `auto`, whose rule is now called `ridge`."""


def warn_of_rows(skipped: str | None, cautions: Sequence[str]) -> None:
    """Warn whoever called the caller."""
    if skipped is not None:
        warnings.warn(skipped, SkippedRowsWarning, stacklevel=3)
    for note in cautions:
        warnings.warn(note, UnusualRowsWarning, stacklevel=3)


def warn_of_prior(note: str | None) -> None:
    """Warn whoever called the caller."""
    if note is not None:
        warnings.warn(note, RenamedPriorWarning, stacklevel=3)


def warn_of_fit(doubts: Iterable[str], stacklevel: int = 3) -> None:
    """Warn of each reason to doubt a fit."""
    for note in doubts:
        warnings.warn(note, FitWarning, stacklevel=stacklevel)
