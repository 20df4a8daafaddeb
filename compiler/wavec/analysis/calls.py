"""Which functions the outside can call, and what each function refers to."""

from wavec.ir.core import Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import callee_of
from wavec.spirv import op
from wavec.spirv.enums import Decoration


def has_linkage(inst: Inst) -> bool:
    return inst.has_decoration(Decoration.LinkageAttributes)


def references(module: Module) -> tuple[list[Function], dict[Function, list[Inst]]]:
    """The functions that are named from outside any function, and each function's instructions that name another."""
    roots: list[Function] = []
    inside: dict[Function, list[Inst]] = {function: [] for function in module.functions}
    for function in module.functions:
        is_root = has_linkage(function.definition)
        for user in function.definition.users():
            if is_debug(module, user):
                continue
            block = user.block
            if block is None:
                is_root = True
            else:
                inside[block.function].append(user)
        if is_root:
            roots.append(function)
    return roots, inside


def with_callers(module: Module, functions: set[Function]) -> set[Function]:
    """These functions, and all from which one of them can be reached."""
    found, pending = set(functions), list(functions)
    while pending:
        for user in pending.pop().definition.users():
            block = user.block
            if block is not None and block.function not in found and not is_debug(module, user):
                found.add(block.function)
                pending.append(block.function)
    return found


def inlined_size(module: Module, root: Function, most: int) -> int:
    """The labels and instructions of `root` with every call inlined, or `most` if that is less."""
    sizes: dict[Function, int] = {}
    callees: dict[Function, list[Function]] = {}
    pending = [root]
    while pending:
        function = pending[-1]
        if function not in callees:
            sizes[function], callees[function] = _size_and_callees(module, function)
            pending += [callee for callee in callees[function] if callee not in callees]
        else:
            sizes[function] = min(most, sizes[function] + sum([sizes[callee] for callee in callees[function]]))
            callees[function] = []
            pending.pop()
    return sizes[root]


def _size_and_callees(module: Module, function: Function) -> tuple[int, list[Function]]:
    size, callees = len(function.blocks), list[Function]()
    for block in function.blocks:
        inst = block.first
        while inst is not None:
            if inst.op == op.FunctionCall:
                callees.append(module.function_of[callee_of(inst)])
            if not is_debug(module, inst):
                size += 1
            inst = inst.next
    return size, callees


def functions_named_by(module: Module, inst: Inst) -> list[Function]:
    return [module.function_of[arg] for arg in inst.args if arg.op == op.Function]
