"""A program that stands for `dxc`, which neither Debian nor conda-forge has: DXC's library, with the same arguments.

The library is that of DXC 1.6, which `scripts/install_tools.sh` fetches. Usage: dxc.py LIBRARY ARGUMENT...
"""

import ctypes
import sys
from ctypes import byref, c_int, c_size_t, c_uint, c_void_p, c_wchar_p

# Its interfaces have two destructors after the three methods of IUnknown.
_FIRST_METHOD = 5
_COMPILER = "932de273cee6f347b5bff0664f39c1b0", "87468b226a5a3047900c9702b2203f54"
_UTILS = "afd64562e066fd4880b44d271796748c", "cbc4054619202a49ada465f20bb7d67f"
_RESULT = "da6c3458e7dd974494616f87af5e0659"


class _Buffer(ctypes.Structure):
    _fields_ = (("text", ctypes.c_char_p), ("size", c_size_t), ("code_page", c_uint))


def _call(this, number, *arguments, returns=c_int):
    table = ctypes.cast(this, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
    method = ctypes.CFUNCTYPE(returns)(table[_FIRST_METHOD + number])
    method.argtypes = None
    return method(this, *arguments)


def _made_by(this, number, *arguments):
    _call(this, number, *arguments, byref(made := c_void_p()))
    return made


def _bytes_of(blob):
    size = _call(blob, 1, returns=c_size_t) if blob else 0
    return ctypes.string_at(_call(blob, 0, returns=c_void_p), size) if size else b""


def main(path, *arguments):
    library, compiler, utils = ctypes.CDLL(path), c_void_p(), c_void_p()
    library.DxcCreateInstance(*map(bytes.fromhex, _COMPILER), byref(compiler))
    library.DxcCreateInstance(*map(bytes.fromhex, _UTILS), byref(utils))
    with open(next(word for word in arguments if word.endswith(".hlsl") and word[0] != "-"), "rb") as file:
        text = file.read()
    words = (c_wchar_p * len(arguments))(*arguments)
    source, from_disk = _Buffer(text, len(text), 65001), _made_by(utils, 6)
    result = _made_by(compiler, 0, byref(source), words, len(words), from_disk, bytes.fromhex(_RESULT))
    sys.stderr.buffer.write(_bytes_of(_made_by(result, 2)).rstrip(b"\0"))
    if _made_by(result, 0):
        return 1
    is_text = "-P" in arguments
    with open(arguments[arguments.index("-P" if is_text else "-Fo") + 1], "wb") as file:
        output = _bytes_of(_made_by(result, 1))
        file.write(output.rstrip(b"\0") if is_text else output)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
