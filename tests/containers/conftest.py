import itertools
import resource
from contextlib import closing

import pytest

from support.caps import MIB, capped
from wavemill.inputs.containers import fossilize  # noqa: F401  (so that imports are not measured)
from wavemill.inputs.containers.destination import Unpack
from wavemill.inputs.containers.unpacker import Unpacker
from wavemill.model.text import check_module_name


@pytest.fixture(scope="module")
def unpacker():
    with closing(Unpacker()) as unpacker:
        yield unpacker


@pytest.fixture
def capped_child(unpacker):
    """Holds the child's CPU time to a cap, which can be read only once the child has ended."""

    def seconds():
        unpacker.close()
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = seconds()
    yield
    assert seconds() - before < 5


@pytest.fixture
def unpack(tmp_path, unpacker):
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
                result = unpacker.unpack(Unpack(str(home / name), str(folder), **limits))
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
