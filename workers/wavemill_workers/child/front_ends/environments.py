"""Choose a source's environment: the oldest Vulkan if it names none, and the layout rules that it declares."""

from dataclasses import replace

import wavec
from wavec.serve.interface import NEWER, parse_environment
from wavemill.model.options import names_version
from wavemill_workers.child.front_ends.protocol import FrontEnd, Module, Source, SourceError

_VULKANS = ("vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3")
_LOOSER_LAYOUTS = (
    "--uniform-buffer-standard-layout",
    "--scalar-block-layout",
    "--scalar-block-layout --workgroup-scalar-block-layout",
)


def compile_for(front_end: FrontEnd, source: Source, env: str | None) -> tuple[Module, str]:
    """The module and its environment. If none will do, the faults are those in the newest, where no version is one.

    A front end stops early at a feature that it may not use, so most sources cost little more than one compile.
    """
    if env and names_version(env):
        module = front_end.compile(replace(source, env=env))
        return module, (_declares_layout(source, module) and _fitting(source, module, env)) or env
    made: tuple[Module, str] | None = None
    vulkans = [f"{vulkan} {env}" if env else vulkan for vulkan in _VULKANS]
    for vulkan in vulkans:
        try:
            made = front_end.compile(replace(source, env=vulkan)), vulkan
        except SourceError:
            if vulkan == vulkans[-1] and made is None:
                raise
            continue
        if fitting := _fitting(source, made[0], vulkan):
            return made[0], fitting
    assert made
    return made


def _fitting(source: Source, module: Module, env: str) -> str | None:
    """`env` with the strictest layout rules under which the module is valid, if wavec can tell."""
    if not (faults := wavec.validate(module.spirv, env=env)) or faults[0].code == NEWER:
        return env
    if any(fault.code.startswith("block-layout.") for fault in faults) and _declares_layout(source, module):
        for flags in _LOOSER_LAYOUTS:
            if not wavec.validate(module.spirv, env=f"{env} {flags}"):
                return parse_environment(f"{env} {flags}").canonical
    return None


def _declares_layout(source: Source, module: Module) -> bool:
    if source.language == "glsl":
        return _names_extension(module.spirv, b"GL_EXT_scalar_block_layout")
    return any("layout" in flag for flag in source.flags) or any(
        b"DataLayout" in text for text in source.files.values()
    )


def _names_extension(spirv: bytes, name: bytes) -> bool:
    """In an `OpSourceExtension`, and not merely in the source text that the module may hold."""
    return name + b"\0" in spirv
