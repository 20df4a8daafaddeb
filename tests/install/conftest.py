import subprocess
import sysconfig
from pathlib import Path

import pytest

from support import tools

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository of the work tree as it is now, so uncommitted edits are tested and ignored files are not."""
    folder = tmp_path_factory.mktemp("repository")
    git = [tools.find("git"), "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-C", folder]
    subprocess.run([*git, "init", "--quiet"], check=True)
    subprocess.run([*git, "--work-tree", ROOT, "add", "--all"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--no-gpg-sign", "--message", "Snapshot"], check=True)
    subprocess.run([*git, "checkout", "--quiet", "--", "."], check=True)
    return folder


@pytest.fixture(scope="session")
def dependencies(tmp_path_factory):
    """A folder with the packages that are installed here, but for Wavemill. It spares a test from fetching them."""
    folder = tmp_path_factory.mktemp("dependencies")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.startswith(("wave", "pip", "__editable__")):
            (folder / entry.name).symlink_to(entry)
    return folder
