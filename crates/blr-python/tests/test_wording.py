"""Errors, notes, findings and reports name Python's keywords and methods, and never a flag."""

import html
import re

import numpy as np
import pytest

import blr

FLAG = re.compile(r"(?<![\w-])--[a-z]|`blr [a-z]")


def line(rows=200):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 10, rows)
    return {"x": x, "y": 2 * x + rng.normal(size=rows)}


def refusal(call, *arguments, **keywords):
    with pytest.raises(ValueError) as caught:
        call(*arguments, **keywords)
    assert not FLAG.search(str(caught.value))
    return str(caught.value)


@pytest.mark.parametrize(
    ("rows", "keyword", "value"),
    [
        (b"1,2\n2,tbc\n3,5\n4,9\n5,9\n", "missing", "tbc"),
        (b"01/02/2020,2\n03/04/2020,3\n05/06/2020,5\n07/08/2020,9\n", "date_order", "dmy"),
        (b'"1,234",2\n"2,345",3\n"3,456",5\n"4,567",9\n', "decimal", ","),
        (b"\xe9,2\n\xe9,3\nb,5\nb,9\n", "encoding", "windows-1252"),
    ],
)
def test_the_keyword_that_an_error_names_reads_the_table(tmp_path, recwarn, rows, keyword, value):
    path = tmp_path / "rows.csv"
    path.write_bytes(b"x,y\n" + rows)
    assert f'{keyword}="{value}"' in refusal(blr.fit, "y ~ x", path)
    assert blr.fit("y ~ x", path, **{keyword: value}).rows == 4


def test_refusals_of_a_model_name_keywords_and_methods(tmp_path):
    rows, fewer = line(), line(10)
    message = refusal(blr.fit("y ~ x", rows, robust=True).update, rows)
    assert "robust=True" in message
    assert "one fit" in message
    assert "check(held_out=True)" in refusal(blr.fit("y ~ x", rows).check, fewer)
    one, other = (blr.fit("y ~ poly(x, 2)", each) for each in (rows, fewer))
    assert "like=" in refusal(one.merge, other)
    assert "weights=" in refusal(blr.fit, "y ~ x", rows, noise="~ x", noise_sd=1.0)
    (tmp_path / "other.json").write_text("{}")
    assert ".save" in refusal(blr.load, tmp_path / "other.json")


def test_findings_and_notes_name_keywords_in_the_dict_the_text_and_the_report():
    rows = line()
    rows["y"][7] += 30
    model = blr.fit("y ~ x", rows)
    check = model.check(rows, held_out=True)
    page = html.unescape(model.report(rows, held_out=True).html)
    for text in (" ".join(check["findings"] + check["notes"]), repr(check), page):
        assert "try robust=True" in text
        assert "leave out held_out=True" in text
        assert not FLAG.search(text)
