"""The files that make up a build of an outside tool, by their names in a toolchain's archive."""

import os
import re
import subprocess
from pathlib import Path

from wavemill.inputs.sources.shaderc_library import glslc_beside
from wavemill.model.system_files import is_system_runtime
from wavemill.model.toolchain_ids import FRONT_END_MEMBERS


def linked_libraries(path: Path, variables: dict[str, str]) -> dict[str, str]:
    command, env = ["ldd", str(path.resolve())], os.environ | variables
    listing = subprocess.run(command, env=env, capture_output=True, text=True, errors="surrogateescape").stdout
    return {f"lib/{name}": file for name, file in re.findall(r"^\s*([^\s/]+) => (/.*) \(0x", listing, re.MULTILINE)}


def own_libraries(path: Path) -> dict[str, str]:
    return {name: file for name, file in linked_libraries(path, {}).items() if not is_system_runtime(file)}


def front_end_files(name: str, path: Path) -> dict[str, str]:
    files = {FRONT_END_MEMBERS[name]: str(path), **own_libraries(path)}
    if name == "glslang" and (program := glslc_beside(str(path))):
        files["bin/glslc"] = program
    if name == "slang":  # For `import glsl`.
        files |= {f"lib/{each.name}": str(each) for each in path.resolve().parent.glob("libslang-glsl-module*")}
    if name == "dxc":  # It opens its library only once it runs.
        folder = path.resolve().parent
        for library in (*folder.glob("libdxcompiler*"), *folder.parent.glob("lib/libdxcompiler*")):
            files.setdefault(f"lib/{library.name}", str(library))
    return files
