"""The package as a whole: its imports, its stubs and its installation."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_importing_loads_no_heavy_library():
    script = "import sys, blr; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "blr._native" in loaded
    assert not {"sklearn", "scipy", "dask", "pandas", "polars", "pyarrow"} & {*loaded}


def test_the_stub_matches_the_compiled_module(tmp_path):
    settings = ROOT / "crates/blr-python/mypy.ini"
    command = [sys.executable, "-m", "mypy.stubtest", "blr._native", "--mypy-config-file", settings]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert result.returncode == 0, result.stdout
