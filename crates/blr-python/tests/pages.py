"""The Python examples in the README and the docs."""

import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[3]


def script(page):
    """Return a page's Python blocks, each on the lines that it has in the page."""
    text, code = page.read_text(encoding="utf-8"), ""
    for block in re.finditer(r"^```python\n(.*?)^```$", text, re.DOTALL | re.MULTILINE):
        code += "\n" * (text.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    return code


def run_examples(page, python, folder):
    """Run a page's blocks in order, sharing their variables, in a copy of the `data` folder."""
    shutil.copytree(ROOT / "data", folder)
    file, code = folder / f"{page.name}.py", script(page)
    assert code, f"{page.name} has no Python example"
    file.write_text(code, encoding="utf-8")
    result = subprocess.run([python, file], capture_output=True, text=True, cwd=folder, check=False)
    assert result.returncode == 0, result.stderr
