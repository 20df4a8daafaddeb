"""SPIRV-Tools' C interface, through ctypes."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any
from unittest import SkipTest


class RefusedError(Exception):
    """SPIRV-Tools refused its input."""


class UnknownEnvError(ValueError):
    """This version of SPIRV-Tools has no environment of that name."""


class _Span(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("count", c_size_t))


class _Input(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("count", c_size_t))


class _Diagnostic(ctypes.Structure):
    _fields_ = (("line", c_size_t), ("column", c_size_t), ("index", c_size_t), ("message", c_char_p))


_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "spvParseTargetEnv": (c_bool, c_char_p, POINTER(c_int)),
    "spvContextCreate": (c_void_p, c_int),
    "spvValidatorOptionsCreate": (c_void_p,),
    "spvValidateWithOptions": (c_int, c_void_p, c_void_p, c_void_p, c_void_p),
    "spvTextToBinaryWithOptions": (c_int, c_void_p, c_char_p, c_size_t, c_uint32, c_void_p, c_void_p),
    "spvBinaryToText": (c_int, c_void_p, c_char_p, c_size_t, c_uint32, c_void_p, c_void_p),
    "spvOptimizerOptionsCreate": (c_void_p,),
    "spvOptimizerOptionsSetValidatorOptions": (None, c_void_p, c_void_p),
    "spvOptimizerCreate": (c_void_p, c_int),
    "spvOptimizerRegisterPassFromFlag": (c_bool, c_void_p, c_char_p),
    "spvOptimizerRun": (c_int, c_void_p, c_char_p, c_size_t, c_void_p, c_void_p),
}
_VALIDATOR_FLAGS = {
    "--relax-block-layout": "spvValidatorOptionsSetRelaxBlockLayout",
    "--uniform-buffer-standard-layout": "spvValidatorOptionsSetUniformBufferStandardLayout",
    "--scalar-block-layout": "spvValidatorOptionsSetScalarBlockLayout",
    "--workgroup-scalar-block-layout": "spvValidatorOptionsSetWorkgroupScalarBlockLayout",
    "--skip-block-layout": "spvValidatorOptionsSetSkipBlockLayout",
    "--allow-localsizeid": "spvValidatorOptionsSetAllowLocalSizeId",
}
_PRESERVE_NUMERIC_IDS = 1 << 1
_FRIENDLY_NAMES = 1 << 6


class Reference:
    """SPIRV-Tools set up for one environment, such as `vulkan1.0 --scalar-block-layout`. Make one and keep it."""

    def __init__(self, library: Path, env: str) -> None:
        self._c = ctypes.CDLL(str(library))
        for name, (result, *arguments) in _SIGNATURES.items():
            if function := getattr(self._c, name, None):  # The core library has no optimiser.
                function.restype, function.argtypes = result, arguments
        target, *flags = env.split()
        self._target = c_int()
        if not self._c.spvParseTargetEnv(target.encode(), byref(self._target)):
            raise UnknownEnvError(target)
        self._context = self._c.spvContextCreate(self._target)
        self._validator_options = c_void_p(self._c.spvValidatorOptionsCreate())
        for flag in flags:
            getattr(self._c, _VALIDATOR_FLAGS[flag])(self._validator_options, c_bool(True))

    def validate(self, spirv: bytes) -> str | None:
        """The first fault in the module, or None."""
        if len(spirv) % 4:
            return "the module is not a whole number of words"
        diagnostic = POINTER(_Diagnostic)()
        module = _Input(spirv, len(spirv) // 4)
        failed = self._c.spvValidateWithOptions(
            self._context, self._validator_options, byref(module), byref(diagnostic)
        )
        message = self._take_message(diagnostic)
        return message if failed else None

    def assemble(self, text: str, *, preserve_ids: bool = False) -> bytes:
        source = text.encode()
        options = _PRESERVE_NUMERIC_IDS if preserve_ids else 0
        binary, diagnostic = POINTER(_Span)(), POINTER(_Diagnostic)()
        if self._c.spvTextToBinaryWithOptions(
            self._context, source, len(source), options, byref(binary), byref(diagnostic)
        ):
            raise RefusedError(self._take_message(diagnostic))
        return self._take_binary(binary)

    def disassemble(self, spirv: bytes, *, raw_ids: bool = False) -> str:
        options = 0 if raw_ids else _FRIENDLY_NAMES
        text, diagnostic = POINTER(_Span)(), POINTER(_Diagnostic)()
        if self._c.spvBinaryToText(self._context, spirv, len(spirv) // 4, options, byref(text), byref(diagnostic)):
            raise RefusedError(self._take_message(diagnostic))
        result = ctypes.string_at(text.contents.data, text.contents.count)
        self._c.spvTextDestroy(text)
        return result.decode(errors="replace")

    def optimize(self, spirv: bytes, flags: Sequence[str] = ("-O",)) -> bytes:
        """Validate, run the passes, write and free. A pass object runs only once, so each call makes its own."""
        if not hasattr(self._c, "spvOptimizerRun"):
            raise SkipTest("this SPIRV-Tools is too old: its optimiser has no C interface")
        optimizer = c_void_p(self._c.spvOptimizerCreate(self._target))
        options = c_void_p(self._c.spvOptimizerOptionsCreate())
        try:
            self._c.spvOptimizerOptionsSetValidatorOptions(options, self._validator_options)
            for flag in flags:
                if not self._c.spvOptimizerRegisterPassFromFlag(optimizer, flag.encode()):
                    raise ValueError(f"spirv-opt has no flag {flag}")
            binary = POINTER(_Span)()
            if status := self._c.spvOptimizerRun(optimizer, spirv, len(spirv) // 4, byref(binary), options):
                raise RefusedError(self.validate(spirv) or f"the optimiser failed with status {status}")
            return self._take_binary(binary)
        finally:
            self._c.spvOptimizerOptionsDestroy(options)
            self._c.spvOptimizerDestroy(optimizer)

    def _take_binary(self, binary: Any) -> bytes:
        result = ctypes.string_at(binary.contents.data, 4 * binary.contents.count)
        self._c.spvBinaryDestroy(binary)
        return result

    def _take_message(self, diagnostic: Any) -> str:
        if not diagnostic:
            return "refused without a message"
        message: str = diagnostic.contents.message.decode(errors="replace").strip()
        self._c.spvDiagnosticDestroy(diagnostic)
        return message
