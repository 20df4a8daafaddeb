import itertools

import pytest

from support.caps import MIB, capped
from wavemill.inputs import containers
from wavemill.inputs.containers import fossilize, tar_archive, zip_archive  # noqa: F401  (so that imports are not measured)
from wavemill.model.text import check_module_name


@pytest.fixture
def unpack(tmp_path):
    """Gives the files written, the reasons by refused name, and the notes. Every call is held to a cap."""
    numbers = itertools.count()

    def run(data, name="upload", max_memory=16 * MIB, **limits):
        home = tmp_path / str(next(numbers))
        folder = home / "deep" / "out"
        folder.mkdir(parents=True)
        (home / name).write_bytes(data)
        limits = {"max_file_bytes": MIB, "max_total_bytes": 8 * MIB, "max_files": 100} | limits
        try:
            with capped(max_memory):
                result = containers.unpack(str(home / name), str(folder), **limits)
        finally:
            assert {*home.iterdir(), *folder.parent.iterdir()} == {home / name, folder.parent, folder}
        assert not any(path.is_symlink() for path in folder.rglob("*"))
        files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if not path.is_dir()}
        refused = {file.name: file.reason for file in result.refused}
        assert len(refused) == len(result.refused) and not refused.keys() & files.keys()
        for refused_name, reason in refused.items():
            check_module_name(refused_name)
            assert reason.isprintable()
        return files, refused, result.notes

    return run
