"""Names the instruction at which something happened in the reference."""

from wavec.ir.core import Inst
from wavec.ir.source import source_of
from wavec.simulator.code import Code
from wavec.simulator.engine import isa
from wavec.simulator.outcome import Event, Outcome
from wavec.spirv import op
from wavec.spirv.grammar import opcode_name


def place_of(inst: Inst) -> str:
    name = opcode_name(inst.op) + (f" %{inst.id}" if inst.id else "")
    file, line = source_of(inst)
    return f"{name} at word {inst.offset}" if line is None else f"{name} at {file or 'line '}{':' * bool(file)}{line}"


def described(code: Code, event: Event) -> str:
    inst = code.origins[event.place]
    return f"{event.text}{'' if inst is None else f', in {place_of(inst)}'}{cause_of_poison(code, event)}"


def cause_of_poison(code: Code, event: Event) -> str:
    origin = code.origins[event.poison_place] if event.poison_place > 0 else None
    if origin is None or event.poison_place == event.place:
        return ""
    kind = code.words[event.poison_place * isa.WORDS]
    if kind == isa.INDEX:
        return f", since the index of {place_of(origin)} is out of range"
    if kind == isa.FORGET:
        return f", since nothing was stored to {place_of(origin)}"
    return f", since the result of {place_of(origin)} is undefined"


def stopped_at(outcome: Outcome) -> str:
    """The first instruction of the block that ran most often."""
    code, visits = outcome.code, outcome.readings.visits[::2]
    starts = [place for place, kind in enumerate(code.words[:: isa.WORDS]) if kind == isa.BLOCK]
    label = code.origins[starts[visits.index(max(visits))]]
    first = None if label is None or label.op != op.Label else label.parent().first
    return "its start" if first is None else place_of(first)
