"""Models of tables, described by formulas: the same models as those of the `blr` command."""

from __future__ import annotations

import copy
import html
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, overload

from blr import _native
from blr._frames import ReadOptions, files, frame_like, table
from blr._results import Ranking, Report, Result
from blr._seed import RandomState, draw_count, seed_from
from blr._warnings import warn_of_fit, warn_of_prior, warn_of_rows

if TYPE_CHECKING:
    from blr._arrays import Floats


NewLevels = Literal["widen", "error"]


class TableModel:
    """A formula fitted to a table. `blr.fit` and `blr.load` make one.

    It keeps a summary and no rows. Wherever a method takes `data`, that is anything that
    `blr.fit` reads, and it is read as the fit's was unless further keywords say otherwise. A call
    that fails leaves the model as it was. Several threads may use one model at once.
    """

    def __init__(self, model: _native.TableModel) -> None:
        self._model = model

    def _table(self, data: Any, reading: ReadOptions) -> AbstractContextManager[_native.Table]:
        return table(data, reading, self._model.conventions())

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        warn_of_prior(self._model.upgrade_note())

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __copy__(self) -> Self:
        return type(self)(copy.copy(self._model))

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        summary = self.summary()
        formula, _, *rest = map(html.escape, repr(summary).split("\n\n"))
        heading, table = formula.replace("\n", "<br>"), self._model.coefficients_html(0.95)
        return f"<p>{heading}</p>{table}" + "".join(f"<pre>{part}</pre>" for part in rest)

    def summary(self, level: float = 0.95) -> Result:
        """Return the dict of `blr show --json`, with intervals of probability `level`.

        Its `coefficients` are records, which any data frame's constructor takes.
        """
        return Result(*self._model.overview(level))

    @property
    def formula(self) -> str:
        """The formula as it was given."""
        return str(self.summary()["formula"])

    @property
    def rows(self) -> int:
        """The number of rows learned."""
        return int(self.summary()["rows"])

    @property
    def coef(self) -> dict[str, float]:
        """The posterior mean of each coefficient, by name."""
        return {each["name"]: each["mean"] for each in self.summary()["coefficients"]}

    def predict(
        self,
        data: Any,
        level: float = 0.95,
        *,
        new_levels: NewLevels = "widen",
        output: str | os.PathLike[str] | None = None,
        keep: str | Sequence[str] = (),
        raw: bool = False,
        **reading: Unpack[ReadOptions],
    ) -> Any:
        """Return a row of predictions for each row of `data`, in the same kind of frame.

        `mean`, `sd`, `lower` and `upper` describe a new observation, and `mean_sd`,
        `mean_lower` and `mean_upper` the curve. A row that lacks an input has missing values.
        A file or a dict gives a dict of arrays.

        A level that the model has not seen is one more draw from those seen, or with
        `new_levels="error"` is refused. Such rows, and others unlike the fitted ones, give an
        `UnusualRowsWarning`.

        With `output`, the rows go to that CSV, Parquet or JSON Lines file instead, in constant
        memory, behind the columns in `keep`, which may be "all". With `raw`, CSV has no apostrophe
        before text that a spreadsheet would run.
        """
        model, frame = self._model.meeting(new_levels), None
        with self._table(data, reading) as rows:
            if to := _writing(output, data, keep, raw):
                cautions = model.write_predictions(rows, level, to)
            else:
                columns, cautions = model.predict(rows, level)
                frame = frame_like(data, dict(columns))
        warn_of_rows(None, cautions)
        return frame

    def update(
        self,
        data: Any = None,
        *,
        prior: str | None = None,
        again: bool = False,
        **reading: Unpack[ReadOptions],
    ) -> Self:
        """Add rows, which may bring new levels. The ranges of the bases stay as they are.

        A file or a frame that the model already holds is refused, unless `again` is true.
        `prior` puts another prior on all the rows, and needs no data.
        """
        if data is not None:
            with self._table(data, reading) as rows:
                notes = self._model.update(rows, prior, again)
        elif prior is None or reading:
            raise TypeError("update needs data, or else only prior=")
        else:
            notes = self._model.update(None, prior, again)
        warn_of_rows(*notes)
        warn_of_fit(self._model.doubts())
        return self

    def merge(self, other: TableModel, *, again: bool = False) -> Self:
        """Add the rows of a model that was fitted alike on other rows.

        If the formula takes ranges from the data, fit `other` with `like=` this model. Models that
        hold the same input are refused, unless `again` is true.
        """
        self._model.merge(_unwrap(other, "other"), again)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, which the `blr` command reads too."""
        self._model.save(os.path.expanduser(path))

    @overload
    def sample_coef(self, n: int, random_state: RandomState = None) -> dict[str, Floats]: ...
    @overload
    def sample_coef(
        self, n: int, random_state: RandomState = None, *, output: str | os.PathLike[str]
    ) -> None: ...
    def sample_coef(
        self,
        n: int,
        random_state: RandomState = None,
        *,
        output: str | os.PathLike[str] | None = None,
    ) -> dict[str, Floats] | None:
        """Return `n` joint draws of each coefficient, by name, or write them to `output`."""
        count, seed = draw_count(n), seed_from(random_state)
        if to := _writing(output, None, (), raw=False):
            self._model.write_draws(None, (count, seed, False), to)
            return None
        names, draws = self._model.sample_coefficients(count, seed)
        return dict(zip(names, draws.T, strict=True))

    def sample_y(
        self,
        data: Any,
        n: int,
        random_state: RandomState = None,
        *,
        with_noise: bool = True,
        new_levels: NewLevels = "widen",
        output: str | os.PathLike[str] | None = None,
        keep: str | Sequence[str] = (),
        raw: bool = False,
        **reading: Unpack[ReadOptions],
    ) -> Any:
        """Return `n` joint draws of new observations, of shape (rows, n).

        With `with_noise=False` each column is one drawn curve. A row that lacks an input is NaN.
        `new_levels`, `output`, `keep` and `raw` are as for `predict`.
        """
        count, seed = draw_count(n), seed_from(random_state)
        model, draws = self._model.meeting(new_levels), None
        with self._table(data, reading) as rows:
            if to := _writing(output, data, keep, raw):
                cautions = model.write_draws(rows, (count, seed, with_noise), to)
            else:
                draws, cautions = model.sample_at(rows, count, seed, with_noise)
        warn_of_rows(None, cautions)
        return draws

    def check(
        self,
        data: Any,
        held_out: bool = False,
        level: float = 0.95,
        *,
        new_levels: NewLevels = "widen",
        **reading: Unpack[ReadOptions],
    ) -> Result:
        """Return the dict of `blr check --json`: scores, and findings in plain words.

        `data` holds the fitted rows, each of which is predicted from the others, or with
        `held_out` new rows.
        """
        with self._table(data, reading) as rows:
            return Result(*self._model.meeting(new_levels).check(rows, held_out, level))

    def plot(
        self,
        data: Any = None,
        kind: str = "fit",
        *,
        inputs: str | Sequence[str] = (),
        coefficients: str | Sequence[str] = (),
        held_out: bool = False,
        level: float = 0.95,
        draws: int = 5,
        random_state: RandomState = 0,
        new_levels: NewLevels = "widen",
        **reading: Unpack[ReadOptions],
    ) -> _native.Figure:
        """Return a figure of `blr plot`, which a notebook shows and `save` writes.

        `kind` is "fit", "coefficients" or "posterior", or with `data` also "residuals",
        "calibration" or "learning". `inputs` picks the panels of a fit, `coefficients` those to
        draw, and `draws` is the number of curves. `held_out` is as for `check`.
        """
        choices = _choices(inputs, coefficients, held_out, level, draws, random_state)
        if data is None:
            return self._model.figure(kind, None, choices)
        with self._table(data, reading) as rows:
            return self._model.meeting(new_levels).figure(kind, rows, choices)

    def report(
        self,
        data: Any,
        held_out: bool = False,
        level: float = 0.95,
        *,
        new_levels: NewLevels = "widen",
        **reading: Unpack[ReadOptions],
    ) -> Report:
        """Return the page of `blr report`, which a notebook shows and `save` writes."""
        choices = _choices((), (), held_out, level, 5, 0)
        with self._table(data, reading) as rows:
            return Report(self._model.meeting(new_levels).report(rows, choices))


def _names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _writing(
    output: str | os.PathLike[str] | None, data: Any, keep: str | Sequence[str], raw: bool
) -> dict[str, object] | None:
    if output is None:
        if _names(keep) or raw:
            raise TypeError("keep and raw describe a file; name it with output=")
        return None
    path = os.path.expanduser(output)
    return {"output": path, "inputs": files(data) or [], "keep": _names(keep), "raw": raw}


def _choices(
    inputs: str | Sequence[str],
    coefficients: str | Sequence[str],
    held_out: bool,
    level: float,
    draws: int,
    random_state: RandomState,
) -> dict[str, object]:
    return {
        "inputs": _names(inputs),
        "coefficients": _names(coefficients),
        "held_out": held_out,
        "level": level,
        "draws": draw_count(draws),
        "seed": seed_from(random_state),
    }


def _unwrap(model: object, name: str) -> _native.TableModel:
    if not isinstance(model, TableModel):
        raise TypeError(f"{name} must be a model from blr.fit, not {type(model).__name__}")
    return model._model


def fit(
    formula: str,
    data: Any,
    *,
    prior: str | None = None,
    prior_precision: float | None = None,
    prior_mean: Sequence[float] | None = None,
    noise_precision: float | None = None,
    noise_sd: float | None = None,
    weights: str | None = None,
    counts: str | None = None,
    noise: str | None = None,
    robust: bool = False,
    like: TableModel | None = None,
    again: bool = False,
    **reading: Unpack[ReadOptions],
) -> TableModel:
    """Fit a formula to a table, as `blr fit` does.

    Rows that lack a value which the formula uses are skipped, with a `SkippedRowsWarning`.

    Parameters
    ----------
    formula : str
        Such as `"height ~ poly(weight, 2) + sex"`.
    data : frame, dict, path or list of paths
        A pandas or polars frame, anything else that gives an Arrow stream, a dict of columns,
        or files and folders of any kind that the command reads.
    prior : {"auto", "ridge", "flat", "gaussian", "ard"}, default="auto"
    prior_precision : float
        The inverse prior variance of every coefficient. It implies `gaussian`.
    prior_mean : sequence of float
        One for each coefficient, intercept first. It implies `gaussian`.
    noise_precision, noise_sd : float
        Two ways to give the noise, if it is known.
    weights : str
        The column of precision weights: a row's noise variance is divided by its weight.
    counts : str
        The column that says how many times each row occurred.
    noise : str
        The terms that the noise varies with, such as `"~ spline(x, 6)"`.
    robust : bool
        Whether the noise is Student-t, so that outliers get little weight.
    like : TableModel
        The model to take the ranges of the bases from, so that the two can be merged.
    again : bool
        Whether files that hold the same rows are counted twice, and not refused.
    **reading
        `delimiter`, `decimal`, `encoding`, `header`, `skip_rows`, `sheet`, `missing` and
        `date_order`, for the rare file that needs them.
    """
    if not isinstance(formula, str):
        raise TypeError(
            'the first argument must be a formula, such as "y ~ x"; '
            "for arrays, use blr.BayesianRegressor"
        )
    options = {
        "prior": prior,
        "prior_precision": prior_precision,
        "prior_mean": prior_mean,
        "noise_precision": noise_precision,
        "noise_sd": noise_sd,
        "weights": weights,
        "counts": counts,
        "noise": noise,
        "robust": robust,
        "again": again,
    }
    for name in ("weights", "counts"):
        if not isinstance(options[name], str | None):
            raise TypeError(f"{name} must be the name of a column of the data")
    template = None if like is None else _unwrap(like, "like")
    with table(data, reading) as rows:
        model = _native.TableModel.fit(formula, rows, options, template)
    warn_of_rows(*model.notes())
    warn_of_fit(model.doubts())
    return TableModel(model)


def load(path: str | os.PathLike[str]) -> TableModel:
    """Read a model file, written by `TableModel.save` or by the `blr` command."""
    model = _native.TableModel.load(os.path.expanduser(path))
    warn_of_prior(model.upgrade_note())
    return TableModel(model)


def compare(
    formulas: Sequence[str],
    data: Any,
    *,
    prior: str | None = None,
    prior_precision: float | None = None,
    prior_mean: Sequence[float] | None = None,
    noise_precision: float | None = None,
    noise_sd: float | None = None,
    weights: str | None = None,
    counts: str | None = None,
    **reading: Unpack[ReadOptions],
) -> Ranking:
    """Fit each formula to the rows that all of them can use, and return them best first.

    Each entry has `formula`, `rows`, `log_evidence`, `probability` and `loo_log_density`.
    The other arguments are those of `fit`.
    """
    if not isinstance(formulas, list | tuple):
        raise TypeError('the first argument must be a list of formulas, such as ["y ~ a", "y ~ b"]')
    options = {
        "prior": prior,
        "prior_precision": prior_precision,
        "prior_mean": prior_mean,
        "noise_precision": noise_precision,
        "noise_sd": noise_sd,
        "weights": weights,
        "counts": counts,
    }
    with table(data, reading) as rows:
        printed, notes = _native.compare(formulas, rows, options)
    return Ranking(*printed, notes)
