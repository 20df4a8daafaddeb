"""Where the embedded store and unpacked toolchains live."""

import os
from pathlib import Path


def home_folder() -> Path:
    data_home = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    home = Path(os.environ.get("WAVEMILL_HOME") or f"{data_home}/wavemill")
    return home.expanduser().absolute()


def embedded_database() -> str:
    return str(home_folder() / "wavemill.db")
