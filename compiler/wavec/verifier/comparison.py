"""Compares what two runs left behind. Only what the reference defines counts."""

from collections.abc import Iterator

import numpy as np

from wavec.backend.program import PUSH_CONSTANTS
from wavec.simulator.state import DEFINED, WRITTEN, Array, Contents, Outcome, VaryingKey
from wavec.spirv.grammar import enumerant_name

TOLERANCE_ULPS = 4
_RESULT = DEFINED | WRITTEN


def has_result(reference: Outcome, launched: Array | None) -> bool:
    """Whether the run wrote something defined, or discarded a fragment."""
    if (reference.discarded if launched is None else reference.discarded & launched).any():
        return True
    return any(((contents.state & _RESULT) == _RESULT).any() for _, contents in _places(reference))


def first_difference(reference: Outcome, candidate: Outcome, exact: bool) -> str:
    """A description of it, or nothing if the runs agree. The reference must have run cleanly to its end."""
    if candidate.out_of_steps:
        return "it does not finish"
    # An optimiser may compute a value early that turns out not to be needed, so poison alone is no fault.
    for fault in candidate.faults:
        if not fault.only_poisons and fault.invocations.any():
            return f"invocation {fault.invocations.argmax()} meets undefined behaviour: {fault.cause}"
    if (differs := reference.discarded != candidate.discarded).any():
        fragment = differs.argmax()
        return f"fragment {fragment} is {'no longer' if reference.discarded[fragment] else 'wrongly'} discarded"
    found = dict(_places(candidate))
    for place, expected in _places(reference):
        actual = found.get(place)
        if actual is None or actual.data.shape != expected.data.shape:
            if ((expected.state & _RESULT) == _RESULT).any():
                return f"{place} is not written"
        elif difference := _difference_in(expected, actual, exact):
            return f"{place}, {difference}"
    return _stray_write(reference, found)


def plain_difference(first: Outcome, second: Outcome) -> tuple[str, str, str] | None:
    """A place that two clean runs both define, and what each left there, if no order of summing explains that."""
    if (differs := first.discarded != second.discarded).any():
        fragment = differs.argmax()
        fates = ["discarded" if run.discarded[fragment] else "kept" for run in (first, second)]
        return f"fragment {fragment}", fates[0], fates[1]
    others = dict(_places(second))
    for place, one in _places(first):
        other = others[place]
        wrong = one.defined & other.defined & (one.data != other.data)
        if wrong.any():
            for size in (2, 4, 8):
                _forgive_rounding(one, other, wrong, size, reordered=True)
        if wrong.any():
            where, before, after = _first_wrong(one, other, wrong)
            return f"{place}, {where},", before, after
    return None


def _stray_write(reference: Outcome, found: dict[str, Contents]) -> str:
    """A program lists only the images that it uses."""
    known = {place for place, _ in _places(reference)}
    stray = [place for place in found if place.startswith("image") and place not in known]
    return next((f"{place} is wrongly written" for place in stray if found[place].written.any()), "")


def _places(outcome: Outcome) -> Iterator[tuple[str, Contents]]:
    for key, contents in outcome.outputs.items():
        yield _output_name(key), contents
    for kind, memories in (("buffer", outcome.buffers), ("image", outcome.images)):
        for binding, elements in memories.items():
            if binding != PUSH_CONSTANTS:
                name = f"{kind} {binding[0]}.{binding[1]}" if binding[0] >= 0 else f"addressed buffer {binding[1]}"
                for element, contents in enumerate(elements):
                    yield f"{name}[{element}]" if len(elements) > 1 else name, contents


def _output_name(key: VaryingKey) -> str:
    built_in, location, component, index = key
    if built_in >= 0:
        return f"output {enumerant_name('BuiltIn', built_in)}"
    if location < 0:
        return "the block of built-in outputs"
    name = f"output {location}"
    if component:
        name += f" component {component}"
    if index:
        name += f" index {index}"
    return name


def _difference_in(expected: Contents, actual: Contents, exact: bool) -> str:
    wrong = expected.defined & ((expected.data != actual.data) | ~actual.defined)
    if not wrong.any():
        return ""
    if not exact:
        for size in (2, 4, 8):
            _forgive_rounding(expected, actual, wrong, size)
        if not wrong.any():
            return ""
    where, before, after = _first_wrong(expected, actual, wrong)
    return f"{where}, is {after} and should be {before}"


def _first_wrong(expected: Contents, actual: Contents, wrong: Array) -> tuple[str, str, str]:
    first = int(wrong.argmax())
    row, byte = divmod(first, wrong.shape[-1])
    size = int(expected.float_size.flat[first])
    start = byte - byte % (size or 4)
    before, after = (np.atleast_2d(side.data)[row, start : start + (size or 4)] for side in (expected, actual))
    where = f"invocation {row}, byte {start}" if wrong.ndim == 2 else f"byte {start}"
    return where, _shown(before, size), _shown(after, size) if actual.defined.flat[first] else "undefined"


def _forgive_rounding(expected: Contents, actual: Contents, wrong: Array, size: int, reordered: bool = False) -> None:
    """Clear `wrong` for the floats of this size that are close enough.

    A `reordered` sum may cancel to nearly nothing, so it need only agree in half the digits of the largest result.
    """
    whole = (..., slice(wrong.shape[-1] // size * size))
    grouped = (*wrong.shape[:-1], -1, size)
    is_float = ((expected.float_size == size) & actual.defined)[whole].reshape(grouped).all(axis=-1)
    first, second = (np.ascontiguousarray(side.data[whole]).view(f"f{size}") for side in (expected, actual))
    with np.errstate(all="ignore"):
        tolerance = TOLERANCE_ULPS * np.spacing(np.abs(first))
        if reordered:
            largest = np.abs(first[is_float & np.isfinite(first)]).max(initial=0)
            tolerance = np.maximum(tolerance, largest * np.sqrt(np.finfo(first.dtype).eps))
        is_close = np.abs(first - second) <= tolerance
    wrong[whole] &= ~np.repeat(is_float & is_close, size, axis=-1)


def _shown(data: Array, float_size: int) -> str:
    if len(data) == float_size:
        return str(np.frombuffer(data.tobytes(), f"f{float_size}")[0])
    return f"{int.from_bytes(data.tobytes(), 'little'):#x}"
