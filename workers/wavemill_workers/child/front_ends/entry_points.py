"""Which functions of a Slang or HLSL source become the module's entry points."""

from collections.abc import Callable, Mapping

from wavemill.inputs.sources.kinds import NO_STAGE
from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.protocol import Source


def chosen_entry_points(source: Source, find_marked: Callable[[], Mapping[str, str]]) -> dict[str, str]:
    """Their stages by name, or nothing for all that are marked. `find_marked` gives those, and may be slow."""
    name, stage = source.entry_point, source.likely_stage
    if name and source.stage:
        return {name: source.stage}
    if not (name or stage):
        return {}
    marked = find_marked()
    if name:
        if not (stage := marked.get(name) or stage):
            raise RequestError(f"it has no entry point {name} that is marked [shader(...)]" if marked else NO_STAGE)
        return {name: stage}
    assert stage
    if of_stage := {name: stage for name in marked if marked[name] == stage}:
        return {"main": stage} if "main" in of_stage else of_stage
    return {} if marked and not source.stage else {"main": stage}


def no_entry_point(name: str) -> str:
    return f"there is no entry point {name}; name it with -fentry-point or in wavemill.toml"
