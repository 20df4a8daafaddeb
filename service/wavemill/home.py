"""Where the embedded store lives."""

import os
from pathlib import Path


def embedded_database() -> str:
    data_home = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    home = Path(os.environ.get("WAVEMILL_HOME") or f"{data_home}/wavemill")
    return str(home.expanduser().absolute() / "wavemill.db")
