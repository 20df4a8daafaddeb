"""`wavemill run` in a build: its messages, its depfile, and the short cut when nothing has changed."""

import builtins
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import shaderc, tools
from support.containers import zip_of
from tests.gate.helpers import commit, git
from tests.service.helpers import assembly, wavemill, write_files
from tests.sources.helpers import as_bytes, compute
from wavemill.cli.build import Build, look_again
from wavemill.client.unchanged import messages_if_unchanged
from wavemill.config.drivers import installed_drivers
from wavemill.config.observations import observing, still_hold
from wavemill.inputs.discovery import find_inputs
from wavemill.inputs.reading import UnusableFileError, read_file
from wavemill.inputs.selection import SourceOptions
from wavemill.model.depfiles import empty_rules, escaped, rule
from wavemill.model.errors import RequestError
from wavemill.store.queue.cache import unshared_key
from wavemill.store.schema import open_database

PROJECT = {
    "wavemill.toml": '[sources]\ninclude = ["first", "my lib"]\n'
    '[[shader]]\npath = "src/v.comp"\nvariants_file = "v.json"\nbuffers = { "0.0" = "data.bin" }\n',
    "data.bin": b"1234",
    "v.json": '[{"name": "one"}, {"name": "two", "defines": {"X": 2}}]',
    "src/v.comp": compute("value = N;", '#include "n.h"\n#if 0\n#include "dead.h"\n#endif'),
    "src/deep/plain.spvasm": assembly(),
    "src/packed.zip": zip_of([("z.spvasm", assembly(2))]),
    "src/stageless.glsl": "#version 450\nvoid main() {}\n",
    "first/other.h": "",
    "my lib/n.h": "#extension GL_EXT_none : enable\n#define N 1\n",
    "chip.toml": 'base = "gfx9"',
    ".gitignore": "out\n",
}
COMMAND = ["run", "src", "--no-verify", "-j1", "-q", "-o", "out", "--depfile", "out/deps.d", "--target", "chip.toml"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A repository in which the command has run once."""
    shaderc.library()
    root = tmp_path_factory.mktemp("built")
    project = write_files(root / "project", as_bytes(PROJECT))
    open_database(str(root / "home/wavemill.db")).close()
    with pytest.MonkeyPatch.context() as patch:
        enter(root, patch)
        git("init", "--initial-branch", "main")
        commit()
        return root, project, wavemill(*COMMAND)


def enter(root, patch):
    for name in [name for name in os.environ if name.startswith(("WAVEMILL_", "GITHUB_", "CI_"))]:
        patch.delenv(name)
    for role in ("AUTHOR", "COMMITTER"):
        patch.setenv(f"GIT_{role}_NAME", "Test")
        patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    patch.setenv("WAVEMILL_HOME", str(root / "home"))
    patch.setattr(sys, "argv", ["wavemill", *COMMAND])
    patch.chdir(root / "project")
    installed_drivers.cache_clear()


@pytest.fixture
def project(built, tmp_path, monkeypatch):
    """The test may change it, and the store."""
    root, project, _ = built
    shutil.copytree(root, tmp_path / "saved")
    enter(root, monkeypatch)
    yield project
    installed_drivers.cache_clear()
    shutil.rmtree(root)
    shutil.move(tmp_path / "saved", root)


def sql(statement, *values):
    with closing(sqlite3.connect(f"{os.environ['WAVEMILL_HOME']}/wavemill.db")) as connection, connection:
        return connection.execute(statement, values).fetchall()


def times(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def test_quiet_prints_only_warnings_and_each_once(built):
    stdout, stderr = built[2]
    warning, skipped = stderr.splitlines()
    assert stdout == "" and warning.startswith("my lib/n.h:1: warning: ") and "GL_EXT_none" in warning
    assert skipped.startswith("wavemill: skipped stageless.glsl: it has no stage")


def test_the_depfile_names_the_outputs_and_all_that_was_read(project):
    targets, _, rest = (project / "out/deps.d").read_text().partition(": ")
    assert targets == "out/deep/plain.spv out/packed.zip/z.spv out/v.comp@one.spv out/v.comp@two.spv"
    assert rest.splitlines()[0] == (
        r"chip.toml data.bin my\ lib/n.h src/deep/plain.spvasm src/packed.zip src/stageless.glsl src/v.comp v.json "
        "wavemill.toml src src/deep"
    )


def test_a_rebuild_repeats_the_warnings_and_does_nothing_else(built, project):
    before = times(project / "out")
    os.utime(project / "src/v.comp")
    (project / "notes.txt").write_text("Not read.")
    command = [sys.executable, "-X", "importtime", "-P", "-m", "wavemill", *COMMAND]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [line for line in done.stderr.splitlines() if "import time" not in line] == built[2][1].splitlines()
    assert not any(name in done.stderr for name in ("sqlalchemy", "pydantic", "typer"))
    assert sql("SELECT id FROM runs") == [(1,)] and times(project / "out") == before


def test_a_whole_run_rewrites_only_what_differs(project):
    (project / "out/deep/plain.spv").write_bytes(b"spoilt")
    before = times(project / "out")
    stdout, _ = wavemill(*(word for word in COMMAND if word != "-q"))
    assert "Run 2 " in stdout and "Wrote 4 modules to out (3 unchanged)" in stdout
    changed = {path.name for path, time in times(project / "out").items() if time != before[path]}
    assert changed == {"plain.spv", ".wavemill-outputs"}
    assert messages_if_unchanged() is None, "run 2 is now the commit's newest"


def write(name, text="// Changed.\n"):
    return lambda patch: write_files(Path(), {name: text.encode()})


def same_size_and_time(patch):
    status = os.stat("my lib/n.h")
    Path("my lib/n.h").write_text(PROJECT["my lib/n.h"].replace("N 1", "N 2"))
    os.utime("my lib/n.h", ns=(status.st_atime_ns, status.st_mtime_ns))


def another_driver(patch):
    manifest = f'{{"ICD": {{"library_path": "{os.path.realpath(sys.executable)}"}}}}'
    write_files(Path(".."), {"radeon_icd.json": manifest.encode()})
    patch.setenv("VK_DRIVER_FILES", os.path.abspath("../radeon_icd.json"))
    installed_drivers.cache_clear()


def another_front_end(patch):
    write_files(Path("../tools"), {"bin/glslc": b"", "lib/libshaderc.so.1": b"Another."})
    os.chmod("../tools/bin/glslc", 0o755)
    patch.setenv("PATH", os.path.abspath("../tools/bin"), prepend=os.pathsep)


def another_compiler(patch):
    real = os.stat
    patch.setattr(
        os, "stat", lambda path, **options: real(__file__ if str(path).endswith("adce.py") else path, **options)
    )


CHANGES = {
    "a source": write("src/v.comp"),
    "an include": same_size_and_time,
    "an include that shadows another": write("first/n.h"),
    "an include that was missing, in another letter case": write("first/DEAD.h"),
    "a new shader": write("src/deep/new.frag"),
    "a deleted shader": lambda patch: os.unlink("src/deep/plain.spvasm"),
    "an archive": write("src/packed.zip"),
    "a buffer": write("data.bin"),
    "the variants": write("v.json"),
    "wavemill.toml": write("wavemill.toml"),
    "a nearer wavemill.toml": write("src/Wavemill.toml"),
    "a target": write("chip.toml"),
    "an output": write("out/v.comp@one.spv"),
    "a deleted output": lambda patch: os.unlink("out/v.comp@one.spv"),
    "the depfile": lambda patch: os.unlink("out/deps.d"),
    "the record of outputs": write("out/.wavemill-outputs"),
    "an option": lambda patch: sys.argv.append("-DX"),
    "a setting": lambda patch: patch.setenv("WAVEMILL_PROJECT", "other"),
    "the commit": lambda patch: git("commit", "--allow-empty", "--no-gpg-sign", "-m", "Next"),
    "the branch": lambda patch: git("switch", "-c", "other"),
    "the compiler": another_compiler,
    "the front end": another_front_end,
    "the driver": another_driver,
    "a deleted store": lambda patch: os.unlink("../home/wavemill.db"),
    "a pruned run": lambda patch: sql("UPDATE runs SET pruned_at = created_at"),
    "a result to try again": lambda patch: sql("UPDATE jobs SET result_key = ? WHERE id = 1", unshared_key()),
    "a damaged record": lambda patch: next(Path("../home/builds").iterdir()).write_text('{"observations": [1]}'),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_short_cut_is_not_taken_after_a_change(project, monkeypatch, change):
    # Git would notice most of these too, and hide a fault in the checks that a folder outside git relies on.
    git("update-index", "--assume-unchanged", *PROJECT)
    (project / ".git/info/exclude").write_text("*\n")
    assert messages_if_unchanged() is not None
    with monkeypatch.context() as patch:
        CHANGES[change](patch)
        assert messages_if_unchanged() is None


def test_finding_inputs_looks_at_nothing_that_is_not_observed(tmp_path, monkeypatch):
    project = write_files(tmp_path / "project", as_bytes(PROJECT))
    touched = set()

    @contextmanager
    def tracing():
        def traced(function):
            return lambda path, *rest, **options: touched.add(str(path)) or function(path, *rest, **options)

        with monkeypatch.context() as patch:
            for module, name in ((os, "stat"), (os, "lstat"), (os, "listdir"), (os, "scandir"), (builtins, "open")):
                patch.setattr(module, name, traced(getattr(module, name)))
            yield

    with observing() as observations, tracing():
        find_inputs([str(project / "src")], None, SourceOptions(include_folders=[str(project / "first")])).close()
    asked = " ".join(arguments for _, arguments, _ in observations)
    ours = {path for path in touched if path.startswith(str(project))}
    assert len(ours) > 10 and observations.is_reliable
    assert [path for path in ours if f'"{path}"' not in asked and f'"{path}/' not in asked] == []


def test_a_file_that_changes_during_the_run_or_is_a_pipe_rules_out_the_short_cut(tmp_path):
    with observing() as observations:
        for text in ("first", "second"):
            assert observations.is_reliable
            (tmp_path / "a.h").write_text(text)
            read_file(str(tmp_path / "a.h"), 1)
    assert not observations.is_reliable
    os.mkfifo(tmp_path / "pipe")
    with observing() as observations, pytest.raises(UnusableFileError):
        read_file(str(tmp_path / "pipe"), 1)
    assert not observations.is_reliable


@pytest.mark.parametrize(("name", "holds"), [("out/a.spv", True), ("out.d", True), ("new.spvasm", False)])
def test_only_files_that_are_no_inputs_may_appear_during_the_run(tmp_path, monkeypatch, name, holds):
    monkeypatch.chdir(write_files(tmp_path, {"a.spvasm": assembly()}))
    batch = SimpleNamespace(find=lambda output: find_inputs(["."], output))
    with observing() as observations:
        inputs = batch.find("out")
        write_files(tmp_path, {name: assembly()})
        look_again(observations, batch, inputs, "out")
    assert (observations.is_reliable and still_hold(observations)) == holds


def test_errors_open_from_the_current_folder_and_come_once(tmp_path, store, home):
    shaderc.library()
    files = {
        "work/src/a.comp": compute("value = f();", '#include "inc.h"'),
        "work/src/b.comp": compute("value = f();", '#include "inc.h"'),
        "work/src/c.comp": compute("value = wrong;"),
        "work/src/d.spvasm": "\nOpNonsense\n",
        "work/src/empty.spv": "",
        "work/src/good.spvasm": assembly(),
        "work/src/wavemill.toml": '[[shader]]\npath = "a.comp"\nmatrix = { X = [1, 2, 3] }\n',
        "lib/inc.h": "\n\nint f() { return unknown; }\n",
    }
    write_files(tmp_path, as_bytes(files))
    command = "run", "src", "-I../lib", "--quiet", "--no-verify", "-j1", "-o", "out"
    stdout, stderr = wavemill(*command, status=1, cwd=tmp_path / "work")
    lines = stderr.splitlines()
    assert stdout == "" and len(lines) == len(set(lines))
    for start in (
        f"{tmp_path}/lib/inc.h:3: error: 'unknown' : undeclared identifier",
        "src/a.comp: note: first seen in a.comp@X=1",
        "src/c.comp:4: error: 'wrong' : undeclared identifier",
        "src/d.spvasm:2: error: ",
        "src/empty.spv: error: the file is empty",
    ):
        assert sum(line.startswith(start) for line in lines) == 1, stderr
    assert stderr.count(": note: ") == 1
    assert (tmp_path / "work/out/good.spv").exists() and not (home / "builds").exists()


@pytest.mark.parametrize("name", ["a b.h", "a#b.h", "a$b.h", "a:b.h", "a=b.h", "a%b.h", "é(1)+[x.h"])
def test_make_and_ninja_read_a_depfile(tmp_path, name):
    def builds(*command):
        done = subprocess.run([tools.find(command[0]), *command[1:]], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return "touch out" in done.stdout

    (tmp_path / "deps.d").write_text(rule(escaped("out"), [name]) + empty_rules([name]))
    (tmp_path / "Makefile").write_text("out:\n\ttouch out\ninclude deps.d\n")
    (tmp_path / "build.ninja").write_text("rule r\n  command = touch out\n  depfile = deps.d\nbuild out: r\n")
    (tmp_path / name).touch()
    for tool in ("ninja", "make"):
        os.utime(tmp_path / name, (1, 1))
        builds(tool)
        assert not builds(tool)
        os.utime(tmp_path / "out", (0.5, 0.5))
        assert builds(tool)
    if name not in ("a=b.h", "a%b.h"):
        (tmp_path / name).unlink()
        assert builds("make")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"embed": "rust", "output": "o"}, "--embed takes c"),
        ({"embed": "c"}, "--embed needs -o"),
        ({"embed": "c", "output": "o", "embed_name": "../x"}, "a name for C"),
        ({"embed_name": "x"}, "needs --embed"),
        ({"depfile": "d"}, "needs -o or --depfile-target"),
        ({"depfile_target": "t"}, "needs --depfile"),
    ],
)
def test_options_that_do_not_fit_together(options, message):
    with pytest.raises(RequestError, match=message):
        Build(**options)
