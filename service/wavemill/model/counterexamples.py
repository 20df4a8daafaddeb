"""The folder that `wavec sim --case` replays, which is stored and sent as a zip file."""

import io
import zipfile

from wavec.serve.interface import CASE_FILES

MEDIA_TYPE = "application/zip"


def pack_counterexample(before: bytes, after: bytes, case: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in zip(CASE_FILES, (before, after, case.encode()), strict=True):
            archive.writestr(name, data)
    return packed.getvalue()


def unpack_counterexample(packed: bytes, folder: str) -> None:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        archive.extractall(folder, CASE_FILES)
