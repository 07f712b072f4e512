"""Every Python example in the README and the docs runs.

The blocks of one page run in order and share their variables, in a copy of the `data` folder.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def script(page):
    """Return a page's Python blocks, each on the lines that it has in the page."""
    text, code = page.read_text(encoding="utf-8"), ""
    for block in re.finditer(r"^```python\n(.*?)^```$", text, re.DOTALL | re.MULTILINE):
        code += "\n" * (text.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    return code


PAGES = [
    page for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]) if script(page)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    for folder in ROOT.glob("data"):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    file = tmp_path / f"{page.name}.py"
    file.write_text(script(page), encoding="utf-8")
    result = subprocess.run(
        [sys.executable, file], capture_output=True, text=True, cwd=tmp_path, check=False
    )
    assert result.returncode == 0, result.stderr
