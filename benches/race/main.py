"""Races blr against its peers, and prints the results as Markdown. Run it with `cargo xtask race`."""

import os
import sys
from importlib.metadata import version

import jobs
import sweep
from track import FOLDER, Rust, machine

PARTS = {
    "large": jobs.large,
    "small": jobs.small,
    "rows": jobs.per_row,
    "files": jobs.files,
    "backends": jobs.backends,
    "shapes": sweep.shapes,
    "commands": sweep.commands,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(PARTS):
        sys.exit(f"there is no part `{unknown.pop()}`; the parts are {', '.join(PARTS)}")
    peers = ", ".join(
        f"{name} {version(name)}" for name in ["numpy", "scikit-learn", "river", "polars"]
    )
    limits = f"{machine().flops / 1e9:.0f} GFLOP/s and {machine().bytes / 1e9:.0f} GB/s"
    print(f"{os.cpu_count()} cores, which reach {limits}. Peers: {peers}.")
    rust = Rust()
    for name in names or PARTS:
        PARTS[name](rust)
    for path in [*FOLDER.glob("*.csv"), *FOLDER.glob("*.parquet")]:
        path.unlink()


if __name__ == "__main__":
    main(sys.argv[1:])
