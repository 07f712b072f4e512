"""Every Python example in the README and the docs runs."""

import sys

import pytest
from pages import ROOT, run_examples, script

PAGES = [
    page for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]) if script(page)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    run_examples(page, sys.executable, tmp_path / "data")
