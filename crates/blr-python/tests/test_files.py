"""Files and folders as pandas, polars and DuckDB write them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import blr


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    shops = rng.choice(["a b/c", "Zoë", "x=1", "north"], 400)
    data = pd.DataFrame(
        {"x": rng.normal(size=400), "year": rng.integers(8, 12, 400), "shop": shops}
    )
    return data.assign(y=2 * data.x + data.year + (shops == "north") + rng.normal(size=400))


def assert_same_fit(data, frame):
    found, expected = blr.fit("y ~ .", data), blr.fit("y ~ .", frame)
    assert found.rows == expected.rows
    assert found.coef == pytest.approx(expected.coef, rel=1e-9)


def by_pandas(frame, folder):
    frame.to_parquet(folder, partition_cols=["year", "shop"])


def by_polars(frame, folder):
    pl.from_pandas(frame).write_parquet(folder, partition_by=["year", "shop"])


def by_duckdb(frame, folder, kind="parquet"):
    with pytest.importorskip("duckdb").connect() as database:
        database.register("rows", pa.table(frame))
        database.execute(f"copy rows to '{folder}' (format {kind}, partition_by (year, shop))")


def by_duckdb_as_csv(frame, folder):
    by_duckdb(frame, folder, "csv")


@pytest.mark.parametrize("write", [by_pandas, by_polars, by_duckdb, by_duckdb_as_csv])
def test_a_partitioned_folder_equals_the_single_file(frame, tmp_path, write):
    write(frame, tmp_path / "parts")
    frame.to_parquet(tmp_path / "whole.parquet")
    assert_same_fit(tmp_path / "parts", tmp_path / "whole.parquet")


def test_json_lines_equal_the_frame(frame, tmp_path):
    pl.from_pandas(frame).write_ndjson(tmp_path / "polars.jsonl")
    frame.to_json(tmp_path / "pandas.jsonl", orient="records", lines=True, double_precision=15)
    assert_same_fit(tmp_path / "polars.jsonl", frame)
    assert_same_fit(tmp_path / "pandas.jsonl", frame)


def test_a_stored_index_is_no_predictor(frame, tmp_path):
    indexed = frame.set_axis(pd.Index(np.arange(400) ** 2, name="customer"))
    indexed.to_parquet(tmp_path / "indexed.parquet")
    indexed.to_csv(tmp_path / "indexed.txt", sep=" ", index_label=False)
    for data in [tmp_path / "indexed.parquet", tmp_path / "indexed.txt", pa.table(indexed)]:
        assert_same_fit(data, frame)


def test_stored_periods_and_durations_count_in_days(tmp_path):
    periods = pd.period_range("1969-03", periods=9, freq="Q-MAR")
    days = (periods.to_timestamp() - pd.Timestamp(0)).days
    data = pd.DataFrame({"period": periods, "span": pd.to_timedelta(days * 25, "h")})
    data = data.assign(y=days + np.resize([0.5, -0.5], 9))
    data.to_parquet(tmp_path / "times.parquet")
    data.to_csv(tmp_path / "times.csv", index=False)
    for formula, name, values in [
        ("y ~ period", "times.parquet", days),
        ("y ~ span", "times.parquet", days * 25 / 24),
        ("y ~ span", "times.csv", days * 25 / 24),
    ]:
        found = list(blr.fit(formula, tmp_path / name, prior="flat").coef.values())
        assert found == pytest.approx(np.polyfit(values, data.y, 1)[::-1], rel=1e-9)


def test_duckdb_s_intervals_are_days_and_its_infinite_dates_an_error(tmp_path):
    path = tmp_path / "times.parquet"
    rows = """select i * 31.5 + i % 2 as y, i * interval '1 month 1 day 12 hours' as span,
        if(i = 3, date 'infinity', date '2020-01-01' + i::int) as day from range(5) r(i)"""
    with pytest.importorskip("duckdb").connect() as database:
        database.execute(f"copy ({rows}) to '{path}'")
    assert blr.fit("y ~ span", path, prior="flat").coef["span"] == pytest.approx(1)
    with pytest.raises(ValueError, match=r"row 4.*infinite"):
        blr.fit("y ~ day", path)


def test_what_is_passed_over_gets_a_warning_at_the_call(frame, tmp_path):
    path = tmp_path / "report.csv"
    path.write_text(f"Our sales\n\n{frame.to_csv(index=False)}\nSource: us\n", encoding="utf-8")
    with pytest.warns(blr.ReadingWarning) as caught:
        assert blr.fit("y ~ x", path).rows == 400
    assert [str(each.message).split(": ")[-1] for each in caught] == [
        "passed over the text above the table, on line 1",
        "passed over the text below the table, on line 405",
    ]
    assert {each.filename for each in caught} == {__file__}


def test_unused_columns_of_any_type_do_not_matter(frame, tmp_path):
    others = {
        "list": pa.array([["a"]] * 400, pa.large_list(pa.string_view())),
        "pair": pa.array([[1.5, 2]] * 400, pa.list_(pa.float32(), 2)),
        "struct": pa.array([{"a": 1, "b": "c"}] * 400),
        "map": pa.array([[("a", 1)]] * 400, pa.map_(pa.string(), pa.int8())),
        "id": pa.array([bytes(16)] * 400, pa.uuid()),
        "json": pa.array(["{}"] * 400, pa.json_()),
        "null": pa.nulls(400),
    }
    pq.write_table(pa.table({"x": frame.x, "y": frame.y, **others}), tmp_path / "wide.parquet")
    assert blr.fit("y ~ x", tmp_path / "wide.parquet").coef == blr.fit("y ~ x", frame).coef
