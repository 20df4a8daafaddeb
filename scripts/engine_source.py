"""Joins the simulator's engine into one Cython module, so that the C compiler can inline across its files.

The source stays plain Python. Here its constants become literals, `i64(x)` and the like become casts, its classes
become C structs, and every function outside `entry.py` becomes a C function that may touch no Python object.
"""

import ast
import runpy
from pathlib import Path
from typing import Any

PACKAGE = Path("compiler/wavec")
ENGINE = PACKAGE / "simulator/engine"
MODULE = "wavec.simulator.engine.entry"
DIRECTIVES = {"language_level": 3, "infer_types": True, "cdivision": True, "boundscheck": False, "auto_pickle": False}
# No contraction, so that floats round as they do in Python.
C_FLAGS = ["-O2", "-ftree-vectorize", "-g0", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno"]

_INTERPRETED = ("__init__", "isa", "native", "records")
_FIRST = "machine"
_LAST = "entry"
_C_FUNCTION = ["cython.cfunc", "cython.inline", "cython.nogil", "cython.exceptval(check=False)"]


class _ToCython(ast.NodeTransformer):
    def __init__(self) -> None:
        self.names: dict[str, Any] = runpy.run_path(str(PACKAGE / "spirv/enums.py"))
        for name, path in (("op", PACKAGE / "spirv/op.py"), ("isa", ENGINE / "isa.py")):
            self.names[name] = type(name, (), runpy.run_path(str(path)))
        self.defined: set[str] = set()
        self.is_assigning = False

    def collect(self, tree: ast.Module) -> None:
        for statement in tree.body:
            if isinstance(statement, ast.AnnAssign) and statement.value is not None:
                name = ast.unparse(statement.target)
                self.names[name] = eval(ast.unparse(statement.value), self.names)
            elif isinstance(statement, ast.FunctionDef):
                name = statement.name
            else:
                continue
            if name in self.defined:
                raise ValueError(f"two files of the engine define {name}")
            self.defined.add(name)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if type(node.value) is int:
            return ast.Name(f"({node.value}{'ULL' if node.value >= 1 << 63 else 'LL'})")
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if type(self.names.get(node.id)) in (int, float):
            return self.visit_Constant(ast.Constant(self.names[node.id]))
        return ast.Name("cython.bint") if node.id == "bool" else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and isinstance(self.names.get(node.value.id), type):
            return self.visit_Constant(ast.Constant(getattr(self.names[node.value.id], node.attr)))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id in ("i64", "u64", "f64"):
            return ast.Call(ast.Name("cython.cast"), [node.func, *node.args], [])
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        # Cython would take a variable that is set to a bare comparison for a Python object.
        self.generic_visit(node)
        return ast.Call(ast.Name("cython.cast"), [ast.Name("cython.bint"), node], []) if self.is_assigning else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.is_assigning = True
        self.generic_visit(node)
        self.is_assigning = False
        return node

    def statements(self, tree: ast.Module, is_entry: bool) -> list[ast.stmt]:
        kept: list[ast.stmt] = []
        for statement in tree.body:
            if isinstance(statement, ast.ClassDef):
                statement.decorator_list = [ast.Name("cython.final"), ast.Name("cython.cclass")]
            elif isinstance(statement, ast.FunctionDef):
                if not is_entry:
                    statement.decorator_list = [ast.Name(decorator) for decorator in _C_FUNCTION]
                    if ast.unparse(statement.returns or ast.Constant(None)) == "None":
                        statement.returns = ast.Name("cython.void")
            elif not isinstance(statement, ast.ImportFrom) or statement.module not in ("array", "mmap"):
                continue
            kept.append(self.visit(statement))
        return kept


def engine_source() -> str:
    paths = [path for path in ENGINE.glob("*.py") if path.stem not in _INTERPRETED]
    paths.sort(key=lambda path: (path.stem != _FIRST, path.stem == _LAST, path.stem))
    trees = [ast.parse(path.read_text("utf-8")) for path in paths]
    translator = _ToCython()
    for tree in trees:
        translator.collect(tree)
    body = [statement for tree in trees for statement in translator.statements(tree, tree is trees[-1])]
    return (ENGINE / "native.pxi").read_text("utf-8") + "\n" + ast.unparse(ast.Module(body, [])) + "\n"
