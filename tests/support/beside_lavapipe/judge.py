"""Puts the same inputs to both sides."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from support import lavapipe
from support.beside_lavapipe.denormals import denormals_flushed
from support.beside_lavapipe.expectation import Contents, Expectation
from support.beside_lavapipe.explicit_inputs import explicit_inputs
from support.beside_lavapipe.jobs import job_for
from support.beside_lavapipe.reflection import NotApplicableError, Reflection
from support.beside_lavapipe.results import Layout
from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Options
from wavec.simulator.interface import Interface
from wavec.simulator.machine import Executable
from wavec.simulator.outcome import Outcome
from wavec.verifier.originals import Conditions, Original
from wavec.verifier.studies import Source
from wavec.verifier.trials import Study, Trial

SUBGROUP_SIZE = 8
_MODELS = ("GLCompute", "Vertex", "Geometry", "Fragment")
_NOISY_RUNS = 4
_MOST_WORK = 200_000_000
_HARMLESS = {isa.DIVISION, isa.UNFENCED, isa.UNDEFINED_RESULT}  # Undefined values are not judged.
_LACKED = {
    "PhysicalStorageBufferAddresses": "the trials make up device addresses",
    "CooperativeMatrixNV": "lavapipe lacks NVIDIA's cooperative matrices",
    "SparseResidency": "the trials make up residency",
}


@dataclass(frozen=True)
class Experiment:
    """Inputs on which the reference is well defined, and what it made of them."""

    layout: Layout
    spec_values: dict[int, int]
    expectation: Expectation

    def on_lavapipe(self, other: Reflection | None = None, timeout: float = 30) -> Contents:
        """`other` is a module with the same interface, as `adapted` gives it."""
        layout = self.layout
        job = job_for(other or layout.reflection, layout.handles, layout.interface, layout.inputs, self.spec_values)
        return layout.of_driver(lavapipe.submit(job, SUBGROUP_SIZE, timeout))

    def disagreement(self, other: Reflection | None = None) -> str:
        """How lavapipe differs from the reference, if it does."""
        return "; ".join(self.expectation.differences(self.expectation.data, self.on_lavapipe(other)))


def adapted(spirv: bytes) -> Reflection:
    return Reflection(Reflection(spirv).adapted())


def experiments(spirv: bytes, most: int, study: Study | str | None = None, levels: int = 0) -> list[Experiment]:
    """For the first entry point, from the trials of the `study`, or of a new one. Each has a result.

    `levels` sets those of all sampled images, for a shader whose levels of detail are whole numbers.
    """
    reflection = adapted(spirv)
    if reflection.model not in _MODELS:
        raise NotApplicableError("only compute, vertex, geometry and fragment shaders are run")
    for capability in sorted(_LACKED.keys() & reflection.capabilities):
        raise NotApplicableError(_LACKED[capability])
    if study is None:
        with closing(Original(spirv, 1, Conditions())) as original:
            (study,) = original.studies(SUBGROUP_SIZE)
    if isinstance(study, str):
        raise NotApplicableError("the simulator cannot run it")
    found: list[Experiment] = []
    with closing(Source(reflection.assembled({}, {}))) as source:
        executables: dict[str, Executable] = {}
        for trial in _most_varied_first(study.trials):
            if (key := repr(trial.spec_values)) not in executables:
                interface = Interface(study.regions).copy()
                executables[key] = source.executable(0, SUBGROUP_SIZE, trial.spec_values, interface)
            if (experiment := _experiment(reflection, executables[key], trial, levels)) is not None:
                found.append(experiment)
            if len(found) == most:
                break
    if not found:
        raise NotApplicableError("no trial gives a result that is defined on a device")
    return found


def _most_varied_first(trials: Sequence[Trial]) -> Iterator[Trial]:
    left, blocks = [trial for trial in trials if trial.has_result], 0
    while left:
        best = max(range(len(left)), key=lambda index: (left[index].blocks & ~blocks).bit_count())
        blocks |= left[best].blocks
        yield left.pop(best)


def _experiment(reflection: Reflection, executable: Executable, trial: Trial, levels: int) -> Experiment | None:
    interface, made_up = executable.code.interface, trial.inputs
    if executable.code.depends_on_waves and not executable.has_groups:
        raise NotApplicableError("the driver chooses which vertices or fragments share a subgroup")
    handles = reflection.handles({region.binding for region in interface.regions if region.is_handle})
    if any(not region.is_handle and region.binding in handles for region in interface.regions):
        raise NotApplicableError("one binding is declared with several types")
    made_up = replace(made_up, invocations=made_up.invocations - made_up.invocations % executable.grid.instances)
    if made_up.chosen_groups is not None:  # They lie along x, and a driver runs all that come before them.
        made_up.groups = (made_up.groups[0], 1, 1)
    layout = Layout(reflection, handles, interface, explicit_inputs(reflection, handles, executable, made_up, levels))
    options = Options(step_budget=1 << 62, work_budget=_MOST_WORK, detect_races=True, poison_nans=True)
    outcome = executable.run(layout.inputs, options)
    if not _is_defined(outcome):
        return None
    noisy = [executable.run(layout.inputs, replace(options, noise=noise + 1)) for noise in range(_NOISY_RUNS)]
    with denormals_flushed():
        noisy.append(executable.run(layout.inputs, options))
    if not all(map(_is_defined, noisy)):
        return None
    data, states = (layout.of_reference(outcome, is_state) for is_state in (False, True))
    has_halves = any("PackHalf2x16" in words or "OpFConvert" in words for words in reflection.words)
    expectation = Expectation(data, states, [layout.of_reference(each, False) for each in noisy], has_halves)
    return Experiment(layout, trial.spec_values, expectation) if expectation.judged_share else None


def _is_defined(outcome: Outcome) -> bool:
    """Robust access makes a load out of range safe, but not a descriptor's index."""
    has_arrays = any(region.descriptors != 1 for region in outcome.code.interface.regions if region.binding)
    return outcome.has_ended and outcome.events.keys() <= _HARMLESS | (set() if has_arrays else {isa.LOAD_OUT_OF_RANGE})
