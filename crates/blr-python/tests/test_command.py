"""Python and the `blr` command read each other's models and give the same results."""

import io
import json
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import blr

FORMULA = "y ~ spline(x, 5) + kind * log(dose)"


def command(*arguments):
    program = os.environ.get("BLR_COMMAND", "blr")
    return subprocess.check_output([program, *arguments], text=True, encoding="utf-8")


def read(csv):
    return pd.read_csv(io.StringIO(csv))


@pytest.fixture(autouse=True)
def rows_in_a_file(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("rows.csv", index=False)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--prior", "flat", "--weights", "dose"], {"prior": "flat", "weights": "dose"}),
        (["--robust", "--noise", "~ x"], {"robust": True, "noise": "~ x"}),
    ],
)
def test_each_predicts_the_same_from_the_other_s_file(frame, flags, options):
    command("fit", FORMULA, "rows.csv", "-o", "theirs.json", *flags)
    theirs = read(command("predict", "theirs.json", "rows.csv"))
    pd.testing.assert_frame_equal(blr.load("theirs.json").predict(frame), theirs, check_exact=True)

    model = blr.fit(FORMULA, frame, **options)
    model.save("ours.json")
    assert_array_equal(read(command("predict", "ours.json", "rows.csv")), model.predict(frame))
    assert_allclose(model.predict(frame), theirs, rtol=1e-8)


def in_keywords(text):
    """Each front end words a remedy in its own terms."""
    return text.replace("--noise ", "noise=").replace("--held-out", "held_out=True")


def test_summaries_checks_rankings_and_draws_are_those_of_the_command(frame):
    model = blr.fit(FORMULA, "rows.csv")
    model.save("model.json")
    formulas = ["y ~ x", FORMULA]
    for result, arguments in (
        (model.summary(0.8), ["show", "model.json", "--level", "0.8"]),
        (model.check("rows.csv"), ["check", "model.json", "rows.csv"]),
        (model.check("rows.csv", True), ["check", "model.json", "rows.csv", "--held-out"]),
        (blr.compare(formulas, "rows.csv"), ["compare", "rows.csv", *formulas]),
    ):
        assert result == json.loads(in_keywords(command(*arguments, "--json")))
        assert repr(result).startswith(in_keywords(command(*arguments)).rstrip())

    sample = ["sample", "model.json", "-n", "4", "--seed", "7"]
    pd.testing.assert_frame_equal(pd.DataFrame(model.sample_coef(4, 7)), read(command(*sample)))
    curves = read(command(*sample, "--at", "rows.csv"))
    assert_array_equal(model.sample_y(frame, 4, 7, with_noise=False), curves)
    observations = read(command(*sample, "--at", "rows.csv", "--with-noise"))
    assert_array_equal(model.sample_y(frame, 4, 7), observations)


def test_a_stream_s_state_can_be_loaded_and_updated(frame):
    command("stream", "y ~ x + kind", "rows.csv", "--half-life", "50", "--state", "state.json")
    model = blr.load("state.json").update(frame, again=True)
    command("update", "state.json", "rows.csv", "--again")
    assert_allclose(model.predict(frame), read(command("predict", "state.json", "rows.csv")))


def test_figures_and_the_report_are_those_of_the_command(frame):
    model = blr.fit(FORMULA, "rows.csv")
    model.save("model.json")
    for kind, flags, options in [
        ("fit", ["--inputs", "x", "--seed", "3"], {"inputs": "x", "random_state": 3}),
        ("coefficients", ["--level", "0.8"], {"level": 0.8}),
        ("residuals", ["--held-out"], {"held_out": True}),
    ]:
        command("plot", "model.json", "rows.csv", "--kind", kind, "-o", "theirs.svg", *flags)
        theirs = Path("theirs.svg").read_text(encoding="utf-8")
        assert model.plot(frame, kind, **options)._repr_svg_() == theirs
    model.plot().save("ours.png")
    assert Path("ours.png").read_bytes().startswith(b"\x89PNG")

    command("report", "model.json", "rows.csv", "-o", "theirs.html")
    model.report("rows.csv").save("ours.html")
    ours, theirs = (Path(f"{side}.html").read_text(encoding="utf-8") for side in ("ours", "theirs"))
    assert ours == in_keywords(theirs)


def test_a_notebook_shows_names_as_text(frame):
    name = "<script>alert(1)</script>"
    frame = frame.rename(columns={"x": name})
    model = blr.fit(f"y ~ `{name}`", frame)
    page = model._repr_html_()
    assert "<table>" in page and "noise sd" in page and "&lt;script&gt;" in page
    for shown in (page, model.plot(frame)._repr_svg_(), model.report(frame)._repr_html_()):
        assert "<script" not in shown


def test_parquet_is_read_by_path(frame):
    frame.to_parquet("rows.parquet")
    assert blr.fit(FORMULA, "rows.parquet").coef == pytest.approx(blr.fit(FORMULA, frame).coef)
