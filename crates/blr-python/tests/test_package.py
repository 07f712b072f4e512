"""The package as a whole: its imports, its stubs and its installation."""

import subprocess
import sys
import venv
import zipfile

import pytest
from pages import ROOT, run_examples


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


@pytest.fixture
def fresh_python(tmp_path, monkeypatch):
    """The interpreter of a new environment, which cannot see the checkout."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "venv", with_pip=True)
    return tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python"


@pytest.mark.slow
def test_the_wheel_installs_and_runs_the_readme(fresh_python, tmp_path):
    subprocess.check_call([fresh_python, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, ROOT])
    (wheel,) = tmp_path.glob("blr-*-cp311-abi3-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        files = {name.rsplit("/")[-1] for name in archive.namelist()}
    assert {"py.typed", "_native.pyi", "LICENSE-APACHE", "LICENSE-MIT", "LICENSE-DejaVu"} <= files
    subprocess.check_call([fresh_python, "-m", "pip", "install", wheel])
    run_examples(ROOT / "README.md", fresh_python, tmp_path / "data")


@pytest.mark.slow
def test_the_last_commit_installs_by_git_url_and_runs_the_readme(fresh_python, tmp_path):
    subprocess.check_call([fresh_python, "-m", "pip", "install", f"git+{ROOT.as_uri()}"])
    run_examples(ROOT / "README.md", fresh_python, tmp_path / "data")
