import itertools
import time
import tracemalloc

import pytest

from wavemill import containers
from wavemill.containers import fossilize, tar_archive, zip_archive  # noqa: F401  (so that imports are not measured)
from wavemill.text import check_module_name

MIB = 1 << 20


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
        started = time.process_time()
        tracemalloc.start()
        try:
            result = containers.unpack(str(home / name), str(folder), **limits)
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert peak < max_memory
            assert time.process_time() - started < 5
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
