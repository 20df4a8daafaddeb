"""Instructions, blocks and functions.

An instruction is its own result: operands are direct references. These objects are invisible to the garbage
collector, so their cycles last until `Module.release` breaks them.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, mypyc_attr

from wavec.spirv import op
from wavec.spirv.opcode_traits import IS_BRANCH

NO_ARGS: Final[list[Inst]] = []
NO_LITERALS: Final[list[int]] = []
NO_BLOCKS: Final[list[Block]] = []


@final
@mypyc_attr(acyclic=True)
class Use:
    """`user.args[slot]` held the value when this was recorded. Records that no longer hold are dropped lazily."""

    __slots__ = ("next", "slot", "user")

    def __init__(self, user: Inst, slot: int, following: Use | None) -> None:
        self.user = user
        self.slot = slot
        self.next = following


@final
@mypyc_attr(acyclic=True)
class Inst:
    """One instruction. After its type and result, its id operands are `args` and all other words are `literals`.

    Change `args` only through the methods here. `literals` and `layout` may be shared: replace them, never edit them.
    A removed instruction becomes an `OpNop` with no operands.
    """

    __slots__ = (
        "args",
        "block",
        "decorations",
        "first_use",
        "id",
        "index",
        "is_debug_global",
        "layout",
        "literals",
        "location",
        "next",
        "offset",
        "op",
        "prev",
        "type",
        "use_count",
    )

    def __init__(self, opcode: int, index: int) -> None:
        self.op = opcode
        self.index = index  # Dense in the module, for side tables.
        self.id = 0  # The result id in the input, or 0.
        self.offset: i32 = 0  # The first word in the input, or 0.
        self.use_count: i32 = 0
        # The import of a DebugInfo set, or one of that set's instructions ahead of the functions. Nothing replaces
        # these, and they are most of a debug build's operands, so their uses are counted but not listed.
        self.is_debug_global = False
        self.type: Inst | None = None
        self.args: list[Inst] = NO_ARGS
        self.literals: list[int] = NO_LITERALS
        self.layout: list[bool] | None = None  # Which operand words are ids, where the opcode does not tell.
        self.first_use: Use | None = None
        self.block: Block | None = None
        self.prev: Inst | None = None
        self.next: Inst | None = None
        self.location: Location | None = None
        self.decorations: list[Inst] | None = None

    def result_type(self) -> Inst:
        result = self.type
        assert result is not None
        return result

    def parent(self) -> Block:
        """The block that holds this instruction, or that this label starts."""
        block = self.block
        assert block is not None
        return block

    def users(self) -> list[Inst]:
        """The instructions that have this one among their `args`. One may be listed more than once."""
        found: list[Inst] = []
        kept: Use | None = None
        use = self.first_use
        while use is not None:
            following = use.next
            args = use.user.args
            if use.slot < len(args) and args[use.slot] is self:
                found.append(use.user)
                kept = use
            else:
                use.next = None
                if kept is None:
                    self.first_use = following
                else:
                    kept.next = following
            use = following
        found.reverse()  # Oldest first.
        return found

    def is_used_by_code(self) -> bool:
        """Whether any user is not debug information."""
        use = self.first_use
        while use is not None:
            args = use.user.args
            if use.slot < len(args) and args[use.slot] is self:
                if not args[0].is_debug_global:
                    return True
                use = use.next
            else:
                return any(not user.args[0].is_debug_global for user in self.users())  # Drops the stale records.
        return False

    def add_use(self, user: Inst, slot: int) -> None:
        self.use_count += 1
        if not self.is_debug_global:
            self.first_use = Use(user, slot, self.first_use)

    def set_arg(self, slot: int, value: Inst) -> None:
        old = self.args[slot]
        if old is not value:
            old.use_count -= 1
            self.args[slot] = value
            value.add_use(self, slot)

    def set_args(self, args: list[Inst]) -> None:
        """Replace all id operands. The instruction takes the list over."""
        old = self.args
        for slot in range(len(args)):
            arg = args[slot]
            if slot < len(old) and old[slot] is arg:
                arg.use_count += 1
            else:
                arg.add_use(self, slot)
        for arg in old:
            arg.use_count -= 1
        self.args = args

    def append_arg(self, value: Inst) -> None:
        if self.args is NO_ARGS:
            self.args = []
        value.add_use(self, len(self.args))
        self.args.append(value)

    def rewrite(self, opcode: int, args: list[Inst], literals: list[int] = NO_LITERALS) -> None:
        """Become another instruction with the same type, users and decorations."""
        self.op = opcode
        self.set_args(args)
        self.literals = literals
        self.layout = None

    def replace_uses(self, value: Inst) -> None:
        """Make every user of this instruction use `value` instead."""
        use = self.first_use
        self.first_use = None
        while use is not None:
            following = use.next
            args = use.user.args
            if use.slot < len(args) and args[use.slot] is self:
                args[use.slot] = value
                use.next = value.first_use
                value.first_use = use
            else:
                use.next = None
            use = following
        value.use_count += self.use_count
        self.use_count = 0

    def replace_in_phis(self, label: Inst) -> None:
        """Make the phis that name this label as a predecessor name `label` instead."""
        use = self.first_use
        while use is not None:
            user = use.user
            if user.op == op.Phi and use.slot < len(user.args) and user.args[use.slot] is self:
                user.set_arg(use.slot, label)
            use = use.next

    def unlink(self) -> None:
        """Leave the block, keeping the operands, in order to be inserted elsewhere."""
        block = self.block
        if block is None:
            return
        before, after = self.prev, self.next
        if before is None:
            block.first = after
        else:
            before.next = after
        if after is None:
            block.last = before
        else:
            after.prev = before
        self.block = self.prev = self.next = None

    def remove(self) -> None:
        self.unlink()
        for arg in self.args:
            arg.use_count -= 1
        self.args = NO_ARGS
        self.op = op.Nop

    def insert_before(self, position: Inst) -> Inst:
        position.parent().insert(self, position)
        return self

    def insert_after(self, position: Inst) -> Inst:
        position.parent().insert(self, position.next)
        return self

    def move_before(self, position: Inst) -> None:
        self.unlink()
        self.insert_before(position)

    def decoration(self, kind: int) -> Inst | None:
        """The instruction that gives this one a decoration. Its parameters are `literals[1:]` or `args[1:]`."""
        decorations = self.decorations
        if decorations is not None:
            for annotation in decorations:
                if annotation.literals[0] == kind and not is_member_decoration(annotation):
                    return annotation
        return None

    def has_decoration(self, kind: int) -> bool:
        return self.decorations is not None and self.decoration(kind) is not None

    def release(self) -> None:
        use = self.first_use
        self.first_use = None
        while use is not None:  # One by one, since freeing the chain from its head would recurse.
            following = use.next
            use.next = None
            use = following
        self.args = NO_ARGS
        self.type = self.prev = self.next = None
        self.block = None
        self.location = None
        self.decorations = None


def is_member_decoration(annotation: Inst) -> bool:
    """Whether `annotation.literals` starts with (member, decoration) rather than with the decoration."""
    opcode = annotation.op
    return opcode == op.MemberDecorate or opcode == op.MemberDecorateString or opcode == op.MemberDecorateIdEXT


@final
@mypyc_attr(acyclic=True)
class Location:
    """The source position and debug scope in force at an instruction.

    The instructions that set these are kept out of the blocks, so that they cannot change what a pass does.
    """

    __slots__ = ("debug_line", "line", "markers", "scope")

    def __init__(self, line: Inst | None, debug_line: Inst | None, scope: Inst | None) -> None:
        self.line = line  # OpLine
        self.debug_line = debug_line  # DebugLine
        self.scope = scope  # DebugScope
        self.markers = NO_ARGS  # The run of such instructions as it stood in the input.


@final
@mypyc_attr(acyclic=True)
class Block:
    """A label and a linked list of instructions that ends in a terminator."""

    __slots__ = ("first", "function", "index", "label", "last", "predecessors", "successors")

    def __init__(self, label: Inst, function: Function) -> None:
        self.label = label
        self.function = function
        self.first: Inst | None = None
        self.last: Inst | None = None
        # Filled in by the `Cfg` analysis, and as fresh as it is.
        self.index = -1
        self.predecessors: list[Block] = NO_BLOCKS
        self.successors: list[Block] = NO_BLOCKS

    def terminator(self) -> Inst:
        last = self.last
        assert last is not None
        return last

    def merge(self) -> Inst | None:
        """The `OpSelectionMerge` or `OpLoopMerge`, if this block is a header."""
        before = self.terminator().prev
        if before is not None and (before.op == op.SelectionMerge or before.op == op.LoopMerge):
            return before
        return None

    def is_loop_header(self) -> bool:
        before = self.terminator().prev
        return before is not None and before.op == op.LoopMerge

    def body_end(self) -> Inst:
        """The instruction before which code can be added at the end of the block."""
        merge = self.merge()
        return self.terminator() if merge is None else merge

    def targets(self) -> list[Block]:
        """Where the terminator can go, with repeats."""
        terminator = self.terminator()
        if not IS_BRANCH[terminator.op]:
            return []
        args = terminator.args
        if terminator.op == op.Branch:
            return [args[0].parent()]
        if terminator.op == op.BranchConditional:
            return [args[1].parent(), args[2].parent()]
        return [args[slot].parent() for slot in range(1, len(args))]

    def instructions(self) -> list[Inst]:
        """A snapshot, so the block may be changed while it is walked."""
        found: list[Inst] = []
        inst = self.first
        while inst is not None:
            found.append(inst)
            inst = inst.next
        return found

    def phis(self) -> list[Inst]:
        """The phis, each with `args` of the form value, label, value, label."""
        found: list[Inst] = []
        inst = self.first
        while inst is not None and inst.op == op.Phi:
            found.append(inst)
            inst = inst.next
        return found

    def leading_variables(self) -> list[Inst]:
        """The variables, typed or not, that open an entry block. Debug instructions may stand among them."""
        found: list[Inst] = []
        inst = self.first
        while inst is not None:
            if inst.op == op.Variable or inst.op == op.UntypedVariableKHR:
                found.append(inst)
            elif inst.op != op.ExtInst:
                break
            inst = inst.next
        return found

    def insert(self, inst: Inst, before: Inst | None) -> None:
        """Link `inst` in ahead of `before`, or at the end."""
        previous = self.last if before is None else before.prev
        inst.block = self
        inst.prev = previous
        inst.next = before
        if previous is None:
            self.first = inst
        else:
            previous.next = inst
        if before is None:
            self.last = inst
        else:
            before.prev = inst

    def append(self, inst: Inst) -> Inst:
        self.insert(inst, None)
        return inst

    def release(self) -> None:
        self.first = self.last = None
        self.predecessors = self.successors = NO_BLOCKS


@final
class Function:
    """A function. One without blocks is an import."""

    def __init__(self, definition: Inst) -> None:
        self.definition = definition
        self.parameters: list[Inst] = []
        self.blocks: list[Block] = []
        self.end: Inst | None = None
        self.leading: list[Inst] = []  # Non-semantic instructions between the previous function and this one.
        # Kept here for `analysis`, which knows their types.
        self.cached_cfg: object = None
        self.cached_dominators: object = None
        self.cached_constructs: object = None

    def control_flow_changed(self) -> None:
        """Forget the cached analyses."""
        self.cached_cfg = None
        self.cached_dominators = None
        self.cached_constructs = None

    def variables(self) -> list[Inst]:
        return self.blocks[0].leading_variables()
