"""Results as files, inputs that a model already holds, and how its tables are read."""

import datetime as dt
import decimal
import json
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import blr


def frame(seed, rows=40):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    return pd.DataFrame({"x": x, "y": 2 * x + rng.normal(size=rows)})


def test_parquet_holds_the_same_bits_behind_the_same_columns(tmp_path):
    model = blr.fit("y ~ x", frame(0))
    new = pa.table(
        {
            "x": pa.array([1.5, None, 0.1], pa.float32()),
            "id": [2**62 + 1, None, -1],
            "text": [" =1 ", "", None],
            "level": pa.array(["b", "a", "b"]).dictionary_encode(),
            "flag": [True, False, None],
            "day": [dt.date(1600, 1, 2), None, dt.date(2020, 1, 1)],
            "time": pa.array([1, 2, 3], pa.timestamp("ns", "Europe/Oslo")),
            "price": [decimal.Decimal("12345678901234567890.01"), None, decimal.Decimal(0)],
            "tags": [[1, 2], [], None],
        }
    )
    pq.write_table(new, tmp_path / "new.parquet")
    for data in (new, tmp_path / "new.parquet"):
        assert model.predict(data, output=tmp_path / "out.parquet", keep="all") is None
        written = pq.read_table(tmp_path / "out.parquet")
        assert written.select(new.column_names).equals(new)
        assert written.drop_columns(new.column_names).equals(model.predict(new))

    model.predict(new, output=tmp_path / "out.jsonl", keep=["id", "flag", "day", "level"])
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert list(first.values())[:4] == [2**62 + 1, True, "1600-01-02", "b"]


def test_draws_go_to_files_too(tmp_path):
    model, path = blr.fit("y ~ x", frame(0)), tmp_path / "draws.parquet"
    model.sample_y(frame(1), 3, 7, output=path)
    assert np.array_equal(pd.read_parquet(path), model.sample_y(frame(1), 3, 7))
    model.sample_coef(5, 7, output=path)
    assert np.array_equal(pd.read_parquet(path)["x"], model.sample_coef(5, 7)["x"])
    with pytest.raises(TypeError, match="output="):
        model.predict(frame(1), keep="x")


def test_no_output_overwrites_a_table(tmp_path):
    rows, path = frame(0), tmp_path / "rows.csv"
    rows.to_csv(path)
    model, before = blr.fit("y ~ x", rows), path.read_text()
    with pytest.raises(ValueError, match="not a report"):
        model.report(rows).save(path)
    with pytest.raises(ValueError, match="not a table of results"):
        model.predict(rows, output=path)
    with pytest.raises(ValueError, match="its own input"):
        model.predict(path, output=path)
    assert path.read_text() == before


def test_a_frame_is_not_counted_twice(tmp_path):
    rows, path = frame(0), tmp_path / "rows.csv"
    rows.to_csv(path)
    model = pickle.loads(pickle.dumps(blr.fit("y ~ x", rows)))
    for repeat in (
        lambda **again: model.update(rows.sample(frac=1, random_state=0), **again),
        lambda **again: model.update(path, **again),
        lambda **again: model.merge(blr.fit("y ~ x", rows), **again),
        lambda **again: blr.fit("y ~ x", [path, path], **again),
    ):
        with pytest.raises(ValueError, match="again=True"):
            repeat()
        repeat(again=True)
    assert model.update(frame(1)).rows == 200


def test_a_model_remembers_its_missing_markers():
    rows = frame(0)
    rows.loc[3, "x"] = -999
    with pytest.warns(blr.SkippedRowsWarning):
        model = blr.fit("y ~ x", rows, missing=-999)
    assert np.isnan(model.predict(rows)["mean"][3])
    with pytest.warns(blr.UnusualRowsWarning, match="far outside"):
        assert model.predict(rows, missing="")["mean"][3] < -1000
    assert model.check(rows)["rows"] == 39
    with pytest.warns(blr.SkippedRowsWarning):
        assert model.update({"x": [-999, 1], "y": [1, 2]}).rows == 40
