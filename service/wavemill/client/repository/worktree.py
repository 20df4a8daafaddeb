"""A temporary checkout of the current repository, which moves from commit to commit and keeps what was built."""

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from wavemill.client.repository.git import git
from wavemill.inputs.reading import is_within
from wavemill.model.errors import RequestError

# As in a hook or an alias, they would point git at the user's own index and HEAD.
_LOCAL_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_SUBMODULE_MODE = "160000"
_TAIL_BYTES = 4000
_CAUSE_LENGTH = 200
_STOP_SECONDS = 5


class BuildError(RequestError):
    def __init__(self, message: str, output: str) -> None:
        super().__init__(message)
        self.output = output


class Worktree:
    def __init__(self) -> None:
        if not (root := git("rev-parse", "--show-toplevel")):
            raise RequestError("this folder is in no git repository with a working tree")
        self._root = os.path.realpath(root)
        self._scratch = TemporaryDirectory(prefix="wavemill-bisect-", ignore_cleanup_errors=True)
        self.folder = os.path.join(os.path.realpath(self._scratch.name), os.path.basename(self._root))
        self._added: dict[str, str] = {}
        """Each worktree's repository, by its own folder."""
        self._variables = {name: value for name, value in os.environ.items() if name not in _LOCAL_VARIABLES}

    def place_of(self, path: str) -> str:
        """Where a path of the user's is in this checkout. One outside the repository stays."""
        parent, name = os.path.split(os.path.abspath(path))
        for real in (os.path.join(os.path.realpath(parent), name), os.path.realpath(path)):
            if is_within(real, self._root):
                return os.path.normpath(os.path.join(self.folder, os.path.relpath(real, self._root)))
        return os.path.abspath(path)

    def check_out(self, commit: str) -> list[str]:
        """Returns the submodules that are left empty, since the user's copy lacks this commit's version."""
        return [os.path.relpath(folder, self.folder) for folder in self._check_out(self._root, self.folder, commit)]

    def build(self, command: str) -> None:
        """In this checkout's counterpart of the current folder."""
        if not os.path.isdir(folder := self.place_of(".")):
            raise RequestError(f"it has no folder {os.path.relpath(folder, self.folder)}")
        with TemporaryFile() as log:
            process = subprocess.Popen(
                command,
                shell=True,
                cwd=folder,
                env=self._variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                status = process.wait()
            except BaseException:
                _stop(process)
                raise
            if status:
                log.seek(max(0, os.fstat(log.fileno()).st_size - _TAIL_BYTES))
                output = log.read().decode(errors="replace").strip()
                last_line = output.rpartition("\n")[2][-_CAUSE_LENGTH:]
                raise BuildError(f"its build ends with status {status}{last_line and ': '}{last_line}", output)

    def close(self) -> None:
        self._scratch.cleanup()
        for folder, repository in self._added.items():
            with suppress(RequestError):
                self._git(repository, "worktree", "remove", "--force", "--force", folder)

    def _check_out(self, repository: str, folder: str, commit: str) -> Iterator[str]:
        """A submodule is a worktree of the user's own copy, so nothing is fetched and no setting is written."""
        if not Path(folder, ".git").exists():
            self._added[folder] = repository
            self._git(repository, "worktree", "add", "--force", "--detach", "--no-checkout", folder, commit)
        self._git(folder, "checkout", "--force", "--detach", "--no-recurse-submodules", commit, "--")
        for entry in self._git(folder, "ls-files", "--stage", "-z").split("\0"):
            details, _, name = entry.partition("\t")
            if details.startswith(_SUBMODULE_MODE) and Path(repository, name, ".git").exists():
                inner = os.path.join(folder, name)
                try:
                    yield from self._check_out(os.path.join(repository, name), inner, details.split()[1])
                except RequestError:
                    shutil.rmtree(inner, ignore_errors=True)
                    os.makedirs(inner, exist_ok=True)
                    yield inner

    def _git(self, folder: str, *arguments: str) -> str:
        command = ["git", "-C", folder, "-c", f"core.hooksPath={os.devnull}", *arguments]
        done = subprocess.run(command, env=self._variables, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            cause = os.fsdecode(done.stderr).strip().rpartition("\n")[2]
            raise RequestError(f"git cannot check out {os.path.basename(folder)}: {cause}")
        return os.fsdecode(done.stdout)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With all that it started, or that would go on writing into the folder while it is removed."""
    for stop_signal in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, stop_signal)
            process.wait(_STOP_SECONDS)
