"""From a demangled symbol to a name that a person can read, and that two builds share."""

import re
import zlib
from functools import lru_cache

_SUFFIXES = re.compile(r" ?\[(clone|abi:)[^\]]*\]|(\.(isra|part|constprop|lto_priv|llvm)\.\d+|\.cold)+$|@.*")
_OPERATOR = re.compile(r"operator(\(\)|<=>|[<>]{1,2}=?|->\*?| (new|delete)(\[\])?)")
_INNERMOST_GROUP = re.compile(r"<[^<>()]*>|\([^<>()]*\)")
_HANDLER = re.compile(r"std::_Function_handler<(.*\{lambda.*)>::_M_invoke\(")
_MYPYC = re.compile(r"CPy(?:Def|Py)_(\w+)")
_QUALIFIERS = re.compile(r" (const|volatile|&+)(?=::| |$)")


@lru_cache(maxsize=1 << 15)
def function_name(symbol: str) -> str:
    """It has no parameters. A template's arguments give way to `#` and their hash, which keeps its instances apart."""
    name = _SUFFIXES.sub("", symbol).replace("(anonymous namespace)::", "")
    if compiled := _MYPYC.fullmatch(name):
        return compiled[1].replace("___", ".")
    if "(" not in name[1:] and "<" not in name:
        return name
    if handler := _HANDLER.match(name):  # The lambda is inlined there, and has no symbol of its own.
        return _bare(handler[1])
    bare = _bare(name)
    is_instance = "<" in _OPERATOR.sub("", name).partition("(")[0]
    return f"{bare} #{zlib.crc32(name.encode()):08x}" if is_instance else bare


def _bare(name: str) -> str:
    """Without a return type, parameters or a template's arguments."""
    operators = [match[0] for match in _OPERATOR.finditer(name)]
    numbers = iter(range(len(operators)))
    name, removed = _OPERATOR.sub(lambda _: f"\0{next(numbers)}\0", name), 1
    while removed:
        name, removed = _INNERMOST_GROUP.subn("", name)
    last = _QUALIFIERS.sub("", name).strip().replace("operator ", "operator\1").rpartition(" ")[2]
    return re.sub("\0(\\d+)\0", lambda match: operators[int(match[1])], last).replace("\1", " ")
