"""Runs one invocation of a compute shader, and notes what a debugger would show of its source variables.

A value is its bits, a tuple of values, or None where it is undefined. Only what the random programs use is supported.
"""

import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from wavec.ir import arithmetic
from wavec.ir.debug_info import debug_opcode, is_debug
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.source import printable, source_of
from wavec.ir.types import bit_width, decorated_number, integer_value, member_count, member_type
from wavec.spirv import op
from wavec.spirv.enums import DebugInfo, Decoration, StorageClass

_PRIVATE = (StorageClass.Function, StorageClass.Private)
_COMPOSITES = (op.TypeVector, op.TypeArray, op.TypeStruct)
_IGNORED = (op.SelectionMerge, op.LoopMerge, op.Phi)


@dataclass
class Trace:
    """A variable is known by its name, its line, and the lines of the calls that lead to its function."""

    stops: dict = field(default_factory=dict)
    """The variables at each store to a buffer, by the address and how often it has been written."""
    lines: dict = field(default_factory=lambda: defaultdict(set))
    """By variable and line, all that the variable holds while that line runs."""
    values: set = field(default_factory=set)
    """The variable, the line, the indexes and the value of each DebugValue that has run."""
    in_memory: set = field(default_factory=set)
    """The names of the variables that a debugger reads from memory, at least in part."""


def run(spirv, seed, *, watch_lines=False):
    module = Module()
    read_into(module, spirv)
    try:
        invocation = _Invocation(module, seed, watch_lines)
        invocation.call(module.function_of[module.entry_points[0].args[0]], [], ())
        return invocation.trace
    finally:
        module.release()


def agrees(shown, true):
    """Whatever is undefined on either side may be anything."""
    if isinstance(shown, tuple) and isinstance(true, tuple):
        return all(agrees(*pair) for pair in zip(shown, true, strict=False))
    return shown is None or true is None or shown == true


def part(value, path):
    for index in path:
        value = value[index] if value is not None and index is not None and index < len(value) else None
    return value


def _with_part(value, path, new):
    if not path:
        return new
    members = list(value or ())
    members += [None] * (path[0] + 1 - len(members))
    members[path[0]] = _with_part(members[path[0]], path[1:], new)
    return tuple(members)


def _filled(kind, scalar, path=()):
    if kind.op not in _COMPOSITES:
        return scalar(path)
    return tuple(_filled(member_type(kind, index), scalar, (*path, index)) for index in range(member_count(kind)))


def _name(variable):
    return printable(variable.args[1].literals), integer_value(variable.args[4])


def _frames(inst):
    """The DebugInlinedAt of each call around `inst`, from the outside in, after None for the function itself."""
    scope = inst.location and inst.location.scope
    frame, frames = scope.args[2] if scope and len(scope.args) > 2 else None, []
    while frame:
        frames.append(frame)
        frame = frame.args[3] if len(frame.args) > 3 else None
    return [None, *reversed(frames)]


@dataclass
class _Pointer:
    cell: list | int
    """A list of one value, or the number of some memory outside the invocation."""
    path: tuple = ()


class _Invocation:
    def __init__(self, module, seed, watch_lines):
        self.module, self.seed, self.watch_lines = module, seed, watch_lines
        self.trace = Trace()
        self.values = {}
        self.memory, self.writes = {}, Counter()
        self.globals = {}
        self.ballots = 0
        self.stack = []  # For each call that is running: its lines, its descriptions by frame, and its instruction.
        for inst in module.globals:
            if debug_opcode(module, inst) == DebugInfo.DebugGlobalVariable:
                if inst.args[8].op == op.Variable and inst.args[8].literals[0] == StorageClass.Private:
                    self.globals[_name(inst), ()] = self.values[inst.args[8]]
            elif inst.type is not None and not is_debug(module, inst):
                self.values[inst] = self.evaluate(inst)

    def call(self, function, arguments, lines):
        values = self.values
        values.update(zip(function.parameters, arguments, strict=True))
        activation = [lines, defaultdict(dict), None]
        self.stack.append(activation)
        block, source, line = function.blocks[0], None, None
        while True:
            values.update([(phi, values[phi.args[phi.args.index(source) - 1]]) for phi in block.phis()])
            for inst in block.instructions():
                activation[2] = inst
                if self.watch_lines and line != (line := source_of(inst)[1]):
                    self.watch(line)
                if inst is not block.last and inst.op not in _IGNORED:
                    values[inst] = self.describe(inst) if is_debug(self.module, inst) else self.evaluate(inst)
                    if self.watch_lines and inst.op in (op.Store, op.FunctionCall, op.ExtInst):
                        self.watch(line)
            if inst.op in (op.Return, op.ReturnValue):
                self.stack.pop()
                return values[inst.args[0]] if inst.args else None
            block, source = self.target(inst).parent(), block.label

    def target(self, branch):
        if branch.op == op.Branch:
            return branch.args[0]
        choice = self.values[branch.args[0]]
        assert choice is not None
        if branch.op == op.BranchConditional:
            return branch.args[1 if choice else 2]
        return dict(zip(branch.literals, branch.args[2:], strict=True)).get(choice, branch.args[1])

    def describe(self, inst):
        number = debug_opcode(self.module, inst)
        if number not in (DebugInfo.DebugValue, DebugInfo.DebugDeclare):
            return
        lines, described, _ = self.stack[-1]
        frames, value = _frames(inst), self.values[inst.args[2]]
        variable = _name(inst.args[1]), lines + tuple(integer_value(frame.args[1]) for frame in frames[1:])
        path = tuple(self.values[index] for index in inst.args[4:])
        parts = described[frames[-1]].get(variable, {})
        parts = {other: held for other, held in parts.items() if other[: len(path)] != path}
        described[frames[-1]][variable] = {**parts, path: value}
        if isinstance(value, _Pointer):
            self.trace.in_memory.add(variable[0][0])
        else:
            self.trace.values.add((variable, source_of(inst)[1], path, value))

    def view(self):
        shown = {variable: self.load(pointer) for variable, pointer in self.globals.items()}
        for _, described, inst in self.stack:
            for frame in _frames(inst):
                for variable, parts in described[frame].items():
                    whole = None
                    for path, held in parts.items():
                        whole = _with_part(whole, path, self.load(held) if isinstance(held, _Pointer) else held)
                    shown[variable] = whole
        return shown

    def watch(self, line):
        for variable, value in self.view().items():
            self.trace.lines[variable, line].add(value)

    def load(self, pointer, kind=None):
        if isinstance(pointer.cell, list):
            return part(pointer.cell[0], pointer.path)
        return _filled(kind, lambda path: self.word((pointer.cell, *path)), pointer.path)

    def word(self, address):
        """Memory that has not been written is random. Built-ins and push constants are small."""
        if address in self.memory:
            return self.memory[address]
        number = zlib.crc32(repr((self.seed, address)).encode()) * 0x9E3779B1 >> 16 & 0xFFFFFFFF
        return number if address[0] >= 0 else number % 8

    def store(self, pointer, value):
        if isinstance(pointer.cell, list):
            pointer.cell[0] = _with_part(pointer.cell[0], pointer.path, value)
            return
        address = (pointer.cell, *pointer.path)
        self.memory[address] = value
        self.writes[address] += 1
        self.trace.stops[address, self.writes[address], value] = self.view()

    def variable(self, inst):
        if inst.literals[0] in _PRIVATE:
            return _Pointer([self.values[inst.args[0]] if inst.args else None])
        if inst.has_decoration(Decoration.Binding):
            return _Pointer(decorated_number(inst, Decoration.Binding))
        return _Pointer(-1 - inst.literals[0] - 100 * max(decorated_number(inst, Decoration.BuiltIn), 0))

    def evaluate(self, inst):
        if inst.op == op.FunctionCall:
            lines = [integer_value(frame.args[1]) for frame in _frames(inst)[1:]]
            arguments = [self.values[arg] for arg in inst.args[1:]]
            callee = self.module.function_of[inst.args[0]]
            return self.call(callee, arguments, (*self.stack[-1][0], *lines, source_of(inst)[1]))
        operands = inst.args[inst.op == op.ExtInst :]
        args = [self.values[arg] for arg in operands]
        match inst.op:
            case op.Variable:
                return self.variable(inst)
            case op.AccessChain:
                return _Pointer(args[0].cell, (*args[0].path, *args[1:]))
            case op.Load:
                return self.load(args[0], inst.type)
            case op.Store:
                return self.store(*args)
            case op.AtomicIAdd:
                old = self.load(args[0], inst.type)
                self.store(args[0], (old + args[3]) & 0xFFFFFFFF)
                return old
            case op.GroupNonUniformBallot:  # Now and then two other lanes agree.
                self.ballots += 1
                return args[1], 3 * (self.ballots % 5 < 2), 0, 0
            case op.GroupNonUniformBallotBitCount:
                return sum(word.bit_count() for word in args[1])
            case op.SpecConstantOp:
                return self.compute(inst.literals[0], inst, operands, args, inst.literals[1:])
        return self.compute(arithmetic.operation_of(self.module, inst), inst, operands, args, inst.literals)

    def compute(self, operation, inst, operands, args, literals):
        match operation:
            case op.Constant | op.SpecConstant:
                return literals[0]
            case op.ConstantTrue | op.ConstantFalse | op.ConstantNull | op.Undef:
                return _filled(inst.type, lambda _: None if operation == op.Undef else int(inst.op == op.ConstantTrue))
            case op.CopyObject | op.CopyLogical:
                return args[0]
            case op.CompositeExtract | op.VectorExtractDynamic:
                return part(args[0], literals or args[1:])
            case op.CompositeInsert:
                return _with_part(args[1], literals, args[0])
            case op.VectorInsertDynamic:
                return _with_part(args[0], args[2:], args[1])
            case op.Any | op.All:
                return int((any if operation == op.Any else all)(args[0]))
            case op.Select if operands[0].type.op == op.TypeBool:
                return None if args[0] is None else args[1 if args[0] else 2]
        lanes = [
            [part(value, [lane]) for lane in range(member_count(operand.type))]
            if operand.type.op == op.TypeVector
            else [value]
            for operand, value in zip(operands, args, strict=True)
        ]
        joined = [lane for operand in lanes for lane in operand]
        if operation in (op.CompositeConstruct, op.ConstantComposite, op.SpecConstantComposite):
            return tuple(joined if inst.type.op == op.TypeVector else args)
        if operation == op.VectorShuffle:
            return tuple(part(joined, [lane]) for lane in literals)
        widths = bit_width(operands[0].type) or 1, bit_width(inst.type) or 1
        results = [_scalar(operation, list(scalars), widths) for scalars in zip(*lanes, strict=True)]
        return tuple(results) if inst.type.op == op.TypeVector else results[0]


def _scalar(operation, scalars, widths):
    if operation == op.Select:
        return None if scalars[0] is None else scalars[1 if scalars[0] else 2]
    assert operation in arithmetic.OPERATIONS, operation
    result = arithmetic.NO_RESULT if None in scalars else arithmetic.evaluate(operation, scalars, *widths)
    return None if result == arithmetic.NO_RESULT else result
