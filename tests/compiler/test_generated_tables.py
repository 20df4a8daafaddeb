"""The grammar tables are what the script makes of the Khronos files."""

import subprocess
import sys
from pathlib import Path

from support import corpus, tools

ROOT = Path(__file__).parents[2]


def test_tables_are_up_to_date(tmp_path):
    tools.require("spirv-val", corpus.VERDICTS_VERSION)  # Older tools come with an older grammar.
    script = ROOT / "scripts" / "generate_grammar.py"
    subprocess.run([sys.executable, script, tools.grammar_directory(), tmp_path], check=True)
    made = sorted(tmp_path.iterdir())
    assert made
    committed = ROOT / "compiler" / "wavec" / "spirv"
    assert not [path.name for path in made if path.read_bytes() != (committed / path.name).read_bytes()]
