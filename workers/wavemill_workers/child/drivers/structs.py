"""Vulkan's structs, made from plain data and read back into it.

A struct is a dictionary of its members, and any that are left out are zero. A pointer loses its prefix, so `pStages`
is `stages`, and its list gives the count. `next` is a list of structs, each with its `sType`. A handle is the struct
that would create it. Data never becomes an address, since descriptions come from users.
"""

import re
import struct
from array import array
from base64 import b64decode
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from wavemill_workers.child.drivers import registry
from wavemill_workers.child.drivers.registry import vk

Fields = dict[str, Any]

_CODES = {
    **dict.fromkeys(("uint64_t", "size_t", "VkDeviceSize", "VkDeviceAddress", *registry.WIDE_FLAGS), "Q"),
    **dict.fromkeys(registry.HANDLES, "Q"),
    **{"int64_t": "q", "double": "d", "int32_t": "i", "float": "f", "uint16_t": "H", "uint8_t": "B", "char": "B"},
}
_DECLARATION = re.compile(r"[^*\[]*(\*?)[^\[]*(?:\[(\w+)\])?")
_NEXT = 1


class Member(NamedTuple):
    place: int
    type: str
    is_plain: bool
    is_pointer: bool
    counted_by: str | None
    """For a pointer to several, the member that counts them."""


class Layout:
    def __init__(self, name: str) -> None:
        definition = registry.struct_definition(name)
        self.members: dict[str, Member] = {}
        self.blank: list[Any] = []
        self.alignment = 1
        self.structure_type: int | None = None
        codes = [self._add(member) for member in definition.findall("member") if member.get("api") != "vulkansc"]
        if definition.get("category") == "union":  # None that a pipeline can hold affects its code, so they stay zero.
            codes, self.members, self.blank = [f"{max(map(struct.calcsize, codes))}s"], {}, [b""]
        self.format = struct.Struct("".join(codes) + _aligned(self.alignment))
        self.empty = self.format.pack(*self.blank)

    def _add(self, member: Element) -> str:
        kind, name = member.findtext("type", ""), member.findtext("name", "")
        declaration = _DECLARATION.match("".join(f"{part.text}{part.tail or ''}" for part in member if _is_code(part)))
        assert declaration
        is_pointer, length = bool(declaration[1]) or kind.startswith("PFN_"), declaration[2]
        if is_pointer:
            name = re.sub(r"^p+([A-Z])", lambda match: match[1].lower(), name)
        code = "P" if is_pointer else _CODES.get(kind, "I")
        size = alignment = struct.calcsize(code)
        if is_nested := not is_pointer and registry.is_struct(kind):
            size, alignment = layout(kind).format.size, layout(kind).alignment
        if length:
            size *= int(length) if length.isdigit() else vk(length[3:])
        is_bytes = is_nested or bool(length)
        is_plain = not (is_bytes or is_pointer or kind in registry.HANDLES)
        count = member.get("len", "").partition(",")[0] or None
        self.members[name] = Member(len(self.blank), kind, is_plain, is_pointer, count)
        if name == "sType":
            self.structure_type = vk(member.attrib["values"][3:])
        self.blank.append(b"" if is_bytes else self.structure_type if name == "sType" else 0)
        self.alignment = max(self.alignment, alignment)
        return f"{_aligned(alignment)}{size}s" if is_bytes else code

    def read(self, data: "bytes | array[int]") -> Fields:
        """Nested structs and arrays stay bytes."""
        return dict(zip(self.members, self.format.unpack(data), strict=True))


def _is_code(part: Element) -> bool:
    return part.tag != "comment"


def _aligned(alignment: int) -> str:
    return {1: "", 2: "0H", 4: "0I", 8: "0Q"}[alignment]


@cache
def layout(name: str) -> Layout:
    return Layout(name)


@cache
def _chainable(name: str) -> dict[int | None, str]:
    return {layout(other).structure_type: other for other in registry.extensions_of(name)}


def link(name: str, **fields: object) -> Fields:
    """An item for `next`."""
    return {"sType": layout(name).structure_type, **fields}


def text(characters: bytes) -> str:
    return characters.partition(b"\0")[0].decode(errors="replace")


def address(memory: "array[int]") -> int:
    return memory.buffer_info()[0]


class Ready(NamedTuple):
    """A handle or an address that takes the place of a member's data. No JSON can be one."""

    value: int
    memory: "Packer | None" = None


class Packer:
    """What it has packed lives as long as it does. Bad data raises one of `FAULTS`."""

    FAULTS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, struct.error)

    def __init__(self, create: Callable[[str, Any], int] = lambda kind, fields: 0) -> None:
        """`create` makes a handle."""
        self._create = create
        self._memory: list[array[int]] = []

    def pointer(self, name: str, fields: Fields) -> int:
        return self._keep(self._struct(name, fields))

    def _keep(self, data: bytes) -> int:
        self._memory.append(memory := array("B", data))
        return address(memory)

    def _struct(self, name: str, fields: Fields, following: int = 0) -> bytes:
        shape = layout(name)
        values, members = shape.blank.copy(), shape.members
        counts: dict[str, int] = {}
        if following:
            values[_NEXT] = following
        for key, value in fields.items():
            if key not in members:
                raise ValueError(f"{name} has no member {key[:80]}")
            place, kind, is_plain, is_pointer, count = members[key]
            if is_plain:
                values[place] = value
            elif type(value) is Ready:
                values[place] = value.value
            elif not is_pointer:
                values[place] = self._array(kind, value) if isinstance(value, list) else self._item(kind, value)
            elif key == "next":
                values[place] = self._chain(name, value)
            elif count is None:
                values[place] = self._keep(self._array(kind, [value]))
            elif count == "null-terminated":
                values[place] = self._string(value)
            elif value:
                if isinstance(value, str) and kind == "void":
                    value = b64decode(value)
                values[place] = self._keep(value if isinstance(value, bytes) else self._array(kind, value))
                if counts.setdefault(count, len(value)) != len(value):
                    raise ValueError(f"the lists of {name} differ in length")
        for count, length in counts.items():
            if count in members:
                values[members[count].place] = length
        return shape.format.pack(*values)

    def _chain(self, name: str, links: list[Fields]) -> int:
        following = 0
        for fields in reversed(links):
            if (kind := _chainable(name).get(fields["sType"])) is None:
                raise ValueError(f"a structure of type {fields['sType']} cannot extend {name}")
            following = self._keep(self._struct(kind, fields, following))
        return following

    def _string(self, value: str) -> int:
        return self._keep(value.encode(errors="surrogateescape") + b"\0")

    def _item(self, kind: str, value: Any) -> int | bytes:
        return self._create(kind, value) if kind in registry.HANDLES else self._struct(kind, value)

    def _array(self, kind: str, items: list[Any]) -> bytes:
        if registry.is_struct(kind):
            return b"".join([self._struct(kind, item) for item in items])
        if kind == "char":
            return array("Q", map(self._string, items)).tobytes()
        if kind in registry.HANDLES:
            items = [self._create(kind, item) for item in items]
        return array(_CODES.get(kind, "I"), items).tobytes()
