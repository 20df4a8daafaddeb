"""Build a short history by really compiling examples/ with patched copies of wavec, and serve it.

Each commit has a wheel of its own, as a compiler's CI would, so each is timed anew. The store is WAVEMILL_HOME.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from patched_wavec import Patch, pack, slow_adce

from wavemill.config.home import home_folder

PROJECT = "demo"
EXAMPLES = Path(__file__).parents[1] / "examples"

_LATER_SHADERS = 3
_ADCE_SECONDS = 0.02
_ADCE_LEAST_INSTRUCTIONS = 330
_NO_VALUE_NUMBERING = "passes/value_numbering.py", "\n\ndef number_values(*arguments):\n    return False\n"


class Commit(NamedTuple):
    name: str
    slow_adce: bool = False
    value_numbering: bool = True
    all_shaders: bool = True
    gated: bool = False
    damaged: bool = False
    branch: str = "main"


HISTORY = (
    Commit("01-first", all_shaders=False),
    Commit("02-rebuild", all_shaders=False),
    Commit("03-add-shaders"),
    Commit("04-rebuild"),
    Commit("05-slow-adce", slow_adce=True, gated=True),
    Commit("06-rebuild", slow_adce=True),
    Commit("07-rebuild", slow_adce=True),
    Commit("08-mend-adce", gated=True),
    Commit("09-rebuild"),
    Commit("10-no-value-numbering", value_numbering=False, gated=True),
    Commit("11-damaged-shaders", value_numbering=False, damaged=True, branch="topic"),
)


def build(commits: Sequence[Commit], examples: Sequence[Path], *options: str) -> None:
    slow = slow_adce(_ADCE_LEAST_INSTRUCTIONS, _ADCE_SECONDS)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Profiling memory would take most of the time, and so would Valgrind on these interpreted copies.
        (folder / "wavemill.toml").write_text("thresholds.peak_bytes = false\ncounts.enabled = false\n")
        for before, commit in zip([None, *commits], commits, strict=False):
            print(f"==> Compiling commit {commit.name}{', and gating it' * commit.gated}", flush=True)
            patches: list[Patch] = [slow] * commit.slow_adce + [_NO_VALUE_NUMBERING] * (not commit.value_numbering)
            _lay_out(folder / "shaders", commit, examples)
            command = ["gate", "--no-strict"] if commit.gated else ["submit", "--wait"]
            command += ["shaders", "--project", PROJECT, *options]
            command += ["--commit", commit.name, "--branch", commit.branch, "--ancestor", (before or commit).name]
            command += ["--toolchain", str(pack(folder / f"{commit.name}.whl", *patches))]
            done = subprocess.run(
                [sys.executable, "-m", "wavemill", *command], cwd=folder, capture_output=True, text=True
            )
            if done.returncode > int(commit.gated or commit.damaged):
                sys.exit(f"{done.stdout}{done.stderr}")
            if commit.gated:
                print(f"    {done.stdout.splitlines()[0]}")


def _lay_out(shaders: Path, commit: Commit, examples: Sequence[Path]) -> None:
    shutil.rmtree(shaders, ignore_errors=True)
    shaders.mkdir()
    for place, example in enumerate(examples if commit.all_shaders else examples[:-_LATER_SHADERS]):
        data = example.read_bytes()
        (shaders / example.name).write_bytes(data[: len(data) // 8 * 4] if commit.damaged and place < 2 else data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", default="8000")
    parser.add_argument("--no-serve", action="store_true", help="only build the history")
    arguments = parser.parse_args()
    if not os.environ.get("WAVEMILL_HOME"):
        parser.error("set WAVEMILL_HOME to a folder for the demo's store")
    # The user's own server and database must stay out of it.
    for name in [name for name in os.environ if name.startswith("WAVEMILL_") and name != "WAVEMILL_HOME"]:
        del os.environ[name]
    os.environ["WAVEMILL_HOME"] = str(home_folder())
    if not (built := home_folder() / "demo-is-built").exists():
        build(HISTORY, sorted(EXAMPLES.glob("*.spv")))
        built.touch()
    if not arguments.no_serve:
        print(f"==> Open http://127.0.0.1:{arguments.port}/project?name={PROJECT} and stop with Ctrl-C", flush=True)
        os.environ["WAVEMILL_ALLOW_TOOLCHAINS"] = "1"  # So that the pages can compare any two of its commits.
        os.execv(sys.executable, [sys.executable, "-m", "wavemill", "serve", "--port", arguments.port])


if __name__ == "__main__":
    main()
