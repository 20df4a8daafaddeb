"""Replace calls with the bodies of their callees.

f(a) { return a + 1 }; %r = call f(x)    becomes    %r = x + 1

Arguments are values or pointers, so they can stand for the parameters. The callee's variables move to the caller, and
their initializers become stores, which run at each call. `returns` deals with early returns.

Callers come first, and each inlined body is searched for further calls, so the work follows the size of the result.
The last call to a function takes the body itself rather than a copy.
"""

from typing import Final, final

from mypy_extensions import mypyc_attr

from wavec.analysis.calls import has_linkage
from wavec.analysis.constructs import constructs_of
from wavec.ir.core import Block, Function, Inst
from wavec.ir.debug_info import debug_opcode, is_debug
from wavec.ir.edit import append_branch, first_after_phis, loses_non_uniform, move_instructions, replace, split_before
from wavec.ir.handles import keep_handles_local
from wavec.ir.operands import callee_of
from wavec.ir.pointers import is_private_storage
from wavec.ir.types import storage_class
from wavec.passes.context import PassContext
from wavec.passes.control.if_convert import convert_ifs
from wavec.passes.dead_functions import remove_dead_functions
from wavec.passes.debug_updates import InlinedScopes, remove_with_users
from wavec.passes.inline.callees import simplify_callee
from wavec.passes.inline.policy import choose_callees
from wavec.passes.inline.returns import returning_blocks, unify_returns
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import DebugInfo, Decoration
from wavec.spirv.opcode_traits import IS_BRANCH

_MAX_NESTING: Final = 1023  # SPIR-V's limit on nested control flow.


def inline_calls(context: PassContext, options: Options) -> bool:
    if len(context.module.functions) < 2:
        return False
    order, callees = choose_callees(context)
    inliner = _Inliner(context, callees, options.callees)
    for function in order:
        if function.blocks and (function not in callees or inliner.is_still_needed(function)):
            inliner.inline_into(function)
    if inliner.changed:
        remove_dead_functions(context)
    return inliner.changed


@final
@mypyc_attr(acyclic=True)
class _Site:
    """A block, with what surrounds it."""

    def __init__(self, block: Block, depth: int, in_continue: bool) -> None:
        self.block = block
        self.depth = depth
        self.in_continue = in_continue


def _sites(function: Function) -> list[_Site]:
    if len(function.blocks) == 1:
        return [_Site(function.blocks[0], 0, False)]
    constructs = constructs_of(function)
    sites: list[_Site] = []
    for block in function.blocks:
        construct = constructs.controlling(block)
        sites.append(_Site(block, 0 if construct is None else construct.depth, constructs.in_continue(block)))
    return sites


@final
class _Body:
    """A callee with a single exit."""

    def __init__(self, context: PassContext, function: Function, preparation: str) -> None:
        unify_returns(context, function)
        self.debug_uses = len([user for user in function.definition.users() if is_debug(context.module, user)])
        if preparation != "keep" and function.definition.use_count > self.debug_uses + 1:
            simplify_callee(context, function)
            if preparation == "select":
                convert_ifs(context, function)
        self.function = function
        self.sites = _sites(function)
        self.exit = function.blocks.index(returning_blocks(function)[0])
        self.depth = max([site.depth for site in self.sites]) + 1
        # The caller's code can go on in the last block, unless a call there would have to move it once more.
        last = function.blocks[-1].instructions()
        self.can_go_on = self.exit == len(function.blocks) - 1 and all(inst.op != op.FunctionCall for inst in last)
        # A continue construct must always reach its back edge, so a body that can stop cannot go into one.
        self.can_stop = len([block for block in function.blocks if not IS_BRANCH[block.terminator().op]]) > 1


@final
class _Inliner:
    def __init__(self, context: PassContext, callees: set[Function], preparation: str) -> None:
        self.context = context
        self.module = context.module
        self.callees = callees
        self.preparation = preparation
        self.bodies: dict[Function, _Body] = {}
        self.never_return = {function for function in callees if not returning_blocks(function)}
        self.changed = False

    def is_still_needed(self, function: Function) -> bool:
        users = function.definition.users()
        return has_linkage(function.definition) or any(not is_debug(self.module, user) for user in users)

    def inline_into(self, function: Function) -> None:
        self.callees.discard(function)
        pending = _sites(function)
        pending.reverse()
        blocks: list[Block] = []
        inlined = False
        while pending:
            site = pending.pop()
            inst = site.block.last
            while inst is not None:  # Backwards, so that no instruction is moved to a new block twice.
                body = self._body_for(inst, site) if inst.op == op.FunctionCall else None
                if body is None:
                    inst = inst.prev
                    continue
                inlined = True
                if len(body.sites) > 1 and site.block.is_loop_header():
                    pending += reversed(self._empty_loop_header(site))
                    break
                inst = self._inline(inst, body, site, pending)
            blocks.append(site.block)
        if inlined:
            function.blocks = blocks
            function.control_flow_changed()
            keep_handles_local(self.module, blocks)
            self.changed = True

    def _body_for(self, call: Inst, site: _Site) -> _Body | None:
        callee = self.module.function_of[callee_of(call)]
        if callee not in self.callees or (site.in_continue and callee in self.never_return):
            return None
        body = self.bodies.get(callee)
        if body is None:
            body = self.bodies[callee] = _Body(self.context, callee, self.preparation)
            self.changed = True
        if (site.in_continue and body.can_stop) or site.depth + body.depth > _MAX_NESTING:
            return None
        if len(body.sites) > 1 and site.block.is_loop_header() and _branches_within_loop(site.block):
            return None
        return body

    def _empty_loop_header(self, site: _Site) -> list[_Site]:
        """Move a loop header's code into blocks of its own, since the header must keep its `OpLoopMerge`."""
        header = site.block
        loop_merge = header.body_end()
        code = split_before(self.module, first_after_phis(header))
        loop_merge.unlink()
        header.append(loop_merge)
        append_branch(self.module, header, code)
        if loop_merge.args[1] is not header.label:
            return [_Site(code, site.depth, site.in_continue)]
        latch = split_before(self.module, code.terminator())
        append_branch(self.module, code, latch)
        loop_merge.set_arg(1, latch.label)
        return [_Site(code, site.depth, site.in_continue), _Site(latch, site.depth, True)]

    def _inline(self, call: Inst, body: _Body, site: _Site, pending: list[_Site]) -> Inst | None:
        """Inline one call. Gives the instruction of the call's block from which to go on searching."""
        module, head = self.module, site.block
        arguments = [
            self._argument(call, parameter, call.args[slot + 1])
            for slot, parameter in enumerate(body.function.parameters)
        ]
        definition = body.function.definition
        is_last_call = definition.use_count == body.debug_uses + 1 and not has_linkage(definition)
        blocks = (
            self._take(body, arguments, head.function) if is_last_call else self._copy(body, arguments, head.function)
        )
        if module.has_debug_info:
            self._update_debug_info(call, blocks)
        self._hoist_variables(blocks[0], head.function)
        exit_block = blocks[body.exit]
        result = exit_block.terminator().args[:1]
        exit_block.terminator().remove()
        if len(blocks) == 1:
            move_instructions(blocks[0].first, head, call)
            resume = call.prev
        else:
            if body.can_go_on:
                move_instructions(call, exit_block, None)
                head.label.replace_in_phis(exit_block.label)
            else:
                tail = split_before(module, call)
                append_branch(module, exit_block, tail)
                pending.append(_Site(tail, site.depth, site.in_continue))
            move_instructions(blocks[0].first, head, None)
            blocks[0].label.replace_uses(head.label)
            for position in range(len(blocks) - 1, 0, -1):
                inner = body.sites[position]
                pending.append(_Site(blocks[position], site.depth + inner.depth, site.in_continue or inner.in_continue))
            resume = head.last
        if result:
            replace(call, result[0])
        else:
            remove_with_users(call)
        return resume

    def _argument(self, call: Inst, parameter: Inst, value: Inst) -> Inst:
        # A pointer to private memory needs no mark, and a call that stays could not take a copy of it.
        if not loses_non_uniform(parameter, value) or is_private_storage(storage_class(value.type)):
            return value
        copy = self.module.new_before(call, op.CopyObject, value.type, [value])
        self.module.annotate(op.Decorate, [copy], [Decoration.NonUniform])
        return copy

    def _take(self, body: _Body, arguments: list[Inst], caller: Function) -> list[Block]:
        callee = body.function
        for slot in range(len(arguments)):
            callee.parameters[slot].replace_uses(arguments[slot])
        blocks, callee.blocks = callee.blocks, []
        for block in blocks:
            block.function = caller
        return blocks

    def _copy(self, body: _Body, arguments: list[Inst], caller: Function) -> list[Block]:
        module, callee = self.module, body.function
        copies = dict(zip(callee.parameters, arguments, strict=True))
        blocks = [module.new_block(caller) for _ in callee.blocks]
        for position in range(len(blocks)):
            copies[callee.blocks[position].label] = blocks[position].label
        phis: list[Inst] = []
        for position in range(len(blocks)):
            inst = callee.blocks[position].first
            while inst is not None:
                if inst.op == op.Phi:  # Only a phi can use a value that comes later.
                    phis.append(inst)
                    copy = module.clone(inst, [])
                else:
                    copy = module.clone(inst, [copies.get(arg, arg) for arg in inst.args])
                blocks[position].append(copy)
                if not is_debug(module, inst):
                    self.context.inlined += 1
                if inst.use_count or inst.op == op.Phi:
                    copies[inst] = copy
                inst = inst.next
        for phi in phis:
            copies[phi].set_args([copies.get(arg, arg) for arg in phi.args])
        return blocks

    def _hoist_variables(self, entry: Block, caller: Function) -> None:
        for variable in entry.leading_variables():
            if len(variable.args) > (0 if variable.op == op.Variable else 1):  # An initializer applies at every call.
                store = self.module.new(op.Store, None, [variable, variable.args[-1]])
                store.location = variable.location
                store.insert_after(variable)
                variable.set_args(variable.args[:-1])
            variable.unlink()
            caller.blocks[0].insert(variable, caller.blocks[0].first)

    def _update_debug_info(self, call: Inst, blocks: list[Block]) -> None:
        location = call.location
        scope = None if location is None else location.scope
        scopes = None if location is None or scope is None else InlinedScopes(self.context, location, scope)
        for block in blocks:
            for inst in block.instructions():
                number = debug_opcode(self.module, inst)
                if number == DebugInfo.DebugFunctionDefinition or (
                    number == DebugInfo.DebugDeclare and inst.args[2].op not in (op.Variable, op.FunctionParameter)
                ):
                    inst.remove()
                elif scopes is not None:
                    inst.location = scopes.moved(inst.location)


def _branches_within_loop(header: Block) -> bool:
    """Whether a loop header chooses between two blocks of its body, which no other block may do without a merge."""
    targets = header.terminator().args[1:]
    exits = [header.label, *header.body_end().args]
    return len(targets) == 2 and targets[0] is not targets[1] and targets[0] not in exits and targets[1] not in exits
