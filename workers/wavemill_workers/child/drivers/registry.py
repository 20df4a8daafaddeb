"""Khronos's registry of the Vulkan API. Parsing all of it would double a child's start, so parts are read on demand."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

_FIRST_EXTENSION_VALUE = 1_000_000_000
_VALUES_OF_AN_EXTENSION = 1000


def _read() -> bytes:
    package = find_spec("vulkan_object")
    if not package or not package.origin:
        raise ModuleNotFoundError("the package vulkan-object is not installed")
    return Path(package.origin).with_name("vk.xml").read_bytes()


_XML = _read()


def _places(pattern: bytes) -> dict[str, int]:
    return {match[1].decode(): match.start() for match in re.finditer(pattern, _XML)}


def _element(start: int, end: bytes) -> Element:
    return fromstring(_XML[start : _XML.index(end, start) + len(end)])


_CONSTANTS = _places(rb'<enum (?=[^>]*(?:value|bitpos|offset)=)[^>]*name="(\w+)"')
_STRUCTS = _places(rb'<type category="(?:struct|union)" name="(\w+)"[^>]*(?<!/)>')
_SPIRV = _places(rb'<spirv(?:capability|extension) name="(\w+)"')
HANDLES = _places(rb"_HANDLE</type>\(<name>(\w+)")
WIDE_FLAGS = _places(rb"VkFlags64</type> <name>(\w+)")


@cache
def vk(name: str) -> int:
    """The value of the constant `VK_{name}`."""
    start = _CONSTANTS[f"VK_{name}"]
    facts = _element(start, b"/>").attrib
    if "value" in facts:
        return int(facts["value"], 0)
    if "bitpos" in facts:
        return 1 << int(facts["bitpos"])
    number = facts.get("extnumber")
    if number is None:
        number_start = _XML.index(b' number="', _XML.rindex(b"<extension ", 0, start))
        number = _XML[number_start : number_start + 20].decode().split('"')[1]
    return _FIRST_EXTENSION_VALUE + (int(number) - 1) * _VALUES_OF_AN_EXTENSION + int(facts["offset"])


def is_struct(name: str) -> bool:
    return name in _STRUCTS


def struct_definition(name: str) -> Element:
    start = _STRUCTS[name]
    last_member_end = re.compile(rb"</(?:member|comment)>\s*</type>").search(_XML, start)
    assert last_member_end
    return fromstring(_XML[start : last_member_end.end()])


@cache
def extensions_of(name: str) -> list[str]:
    """The structs that may be in the `pNext` chain of this one."""
    pattern = re.compile(rb'[^>]*structextends="[^"]*\b%b\b' % name.encode())
    return [other for other, start in _STRUCTS.items() if pattern.match(_XML, start)]


def ways_to_enable(name: str) -> list[dict[str, str]]:
    """What a device must have one of, to take a SPIR-V capability or extension."""
    if name not in _SPIRV:
        return []
    end = b"</spirvextension>" if name.startswith("SPV_") else b"</spirvcapability>"
    return [way.attrib for way in _element(_SPIRV[name], end)]
