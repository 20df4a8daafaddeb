"""What a pipeline has to know of an entry point."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from support.listing import Listing
from support.vulkan_jobs import Binding

Place = tuple[int | str, int]
"""A location or a built-in's name, and a component."""

_PASSED_ON = ("OpLoad", "OpAccessChain", "OpInBoundsAccessChain", "OpCopyObject", "OpImage")


class NotApplicableError(Exception):
    """The two sides cannot be given the same job."""


@dataclass(frozen=True)
class Word:
    place: Place
    kind: str
    """SFLOAT, SINT or UINT."""
    member: int | None


@dataclass(frozen=True)
class Varying:
    variable: str
    block: str | None
    region: str
    """The simulator's name for it."""
    is_flat: bool
    words: list[Word]
    """For an input of a geometry shader, those of one vertex."""


@dataclass(frozen=True)
class Handle:
    type: str
    """Its descriptor's."""
    kind: str = ""
    view: str = ""
    channels: int = 4
    is_compared: bool = False


class Reflection(Listing):
    """Of the module's first entry point."""

    def __init__(self, spirv: bytes) -> None:
        super().__init__(spirv)
        _, (_, self.model, self.function, name, *self._interface) = next(self.find("OpEntryPoint"))
        self.name = name.strip('"')
        self.modes = {words[2]: words[3:] for _, words in self.find("OpExecutionMode") if words[1] == self.function}
        self.opcodes = {words[0] for words in self.definitions.values()}
        self.first_capability = next(self.find("OpCapability"))[0]
        self.first_type = next(
            line
            for line, words in enumerate(self.words)
            if "OpType" in " ".join(words[:3]) and '"' not in "".join(words)
        )
        self.capabilities = {words[1] for _, words in self.find("OpCapability")}

    def varyings(self, storage: str, regions: set[str]) -> list[Varying]:
        """The inputs or the outputs, of those that the simulator has."""
        found = []
        for variable in self._interface:
            if self.definitions[variable][2] == storage and (name := self._region_of(variable)) in regions:
                content = self._pointee(variable)
                if storage == "Input" and self.model == "Geometry" and self.definitions[content][0] == "OpTypeArray":
                    content = self.definitions[content][1]
                marks, block = self.decorations(variable), content if "Block" in self.decorations(content) else None
                if {"PerVertexKHR", "Index"} & {mark for mark in marks if marks[mark] != "0"}:
                    raise NotApplicableError("it has a dual-source output or a per-vertex input")
                found.append(Varying(variable, block, name, "Flat" in marks, self._words_of(content, marks)))
        return found

    def _pointee(self, variable: str) -> str:
        if self.definitions[variable][0] != "OpVariable":
            raise NotApplicableError("it has untyped variables")
        return self.definitions[self.definitions[variable][1]][2]

    def _element(self, content: str) -> str:
        while self.definitions[content][0] in ("OpTypeArray", "OpTypeRuntimeArray"):
            content = self.definitions[content][1]
        return content

    def _region_of(self, variable: str) -> str:
        side, marks = self.definitions[variable][2].lower(), self.decorations(variable)
        first = self.decorations(self._element(self._pointee(variable)), 0)
        if "BuiltIn" in marks | first:
            return f"{side} {marks.get('BuiltIn') or 'block of ' + first['BuiltIn']}"
        name = f"{side} {(first | marks).get('Location')}"
        extras = [f" {mark.lower()} {marks[mark]}" for mark in ("Component", "Index") if marks.get(mark, "0") != "0"]
        return name + "".join(extras)

    def _words_of(self, content: str, marks: dict[str, str]) -> list[Word]:
        opcode, *members = self.definitions[content]
        parts = list(enumerate(members)) if opcode == "OpTypeStruct" else [(None, content)]
        words, location = [], int(marks.get("Location", 0))
        for member, part in parts:
            own = marks if member is None else self.decorations(content, member)
            location, vectors = int(own.get("Location", location)), list(self._vectors(part))
            if "BuiltIn" in own:
                kinds = [kind for kind, count in vectors for _ in range(count)]
                words += [Word((own["BuiltIn"], index), kind, member) for index, kind in enumerate(kinds)]
                continue
            for kind, count in vectors:
                first = int(own.get("Component", 0))
                words += [Word((location, first + index), kind, member) for index in range(count)]
                location += 1
        return words

    def _vectors(self, content: str) -> Iterator[tuple[str, int]]:
        """The kind and the length of what lies at each location."""
        match self.definitions[content]:
            case ["OpTypeVector", scalar, count]:
                yield self._kind(scalar), int(count)
            case ["OpTypeMatrix" | "OpTypeArray", element, count]:
                yield from list(self._vectors(element)) * int(self.definitions.get(count, [count])[-1])
            case ["OpTypeStruct", *members]:
                yield from (vector for member in members for vector in self._vectors(member))
            case _:
                yield self._kind(content), 1

    def _kind(self, scalar: str) -> str:
        match self.definitions[scalar]:
            case ["OpTypeFloat", "32"]:
                return "SFLOAT"
            case ["OpTypeInt", "32", "1"]:
                return "SINT"
            case ["OpTypeInt", "32", "0"] | ["OpTypeBool"]:
                return "UINT"
        raise NotApplicableError("an input, an output or a texel is not of 32 bits")

    def handles(self, bindings: set[Binding]) -> dict[Binding, Handle]:
        compared, handles = self._compared_variables(), dict[Binding, Handle]()
        for _, (variable, *_, storage) in self.find("OpVariable"):
            marks = self.decorations(variable)
            binding = (int(marks.get("DescriptorSet", 0)), int(marks.get("Binding", 0)))
            if storage == "UniformConstant" and binding in bindings:
                handle = self._handle(self._element(self._pointee(variable)), variable in compared)
                handles[binding] = _merged(handles.get(binding, handle), handle)
        return handles

    def _handle(self, content: str, is_compared: bool) -> Handle:
        opcode, *operands = self.definitions[content]
        if opcode == "OpTypeSampler":
            return Handle("SAMPLER", is_compared=is_compared)
        if opcode not in ("OpTypeImage", "OpTypeSampledImage"):
            raise NotApplicableError("it needs an acceleration structure or a tensor")
        image = self.definitions[operands[0] if opcode == "OpTypeSampledImage" else content]
        scalar, dim, _, arrayed, multisampled, sampled, texel_format = image[1:8]
        if multisampled == "1" or dim not in ("1D", "2D", "3D", "Cube", "Buffer"):
            raise NotApplicableError("it needs an input attachment or a multisampled image")
        if dim == "Buffer":
            kind = "STORAGE_TEXEL_BUFFER" if sampled == "2" else "UNIFORM_TEXEL_BUFFER"
        elif sampled == "2":
            kind = "STORAGE_IMAGE"
        else:
            kind = "SAMPLED_IMAGE" if opcode == "OpTypeImage" else "COMBINED_IMAGE_SAMPLER"
        view, channels = dim.upper() + "_ARRAY" * (arrayed == "1"), 1 if is_compared else _channels(texel_format)
        return Handle(kind, self._kind(scalar), view, channels, is_compared)

    def _compared_variables(self) -> set[str]:
        """The images and samplers of depth comparisons."""
        uses: dict[bool, set[str]] = {False: set(), True: set()}
        for opcode, *operands in self.definitions.values():
            if opcode.startswith("OpImage") and ("Sample" in opcode or "Gather" in opcode) and "Query" not in opcode:
                uses["Dref" in opcode].update(self._origins(operands[1]))
        if uses[True] & uses[False] or any(self.definitions[each][0] != "OpVariable" for each in uses[True]):
            raise NotApplicableError("it is not plain which samplers compare")
        return uses[True]

    def _origins(self, value: str) -> list[str]:
        opcode, *operands = self.definitions[value]
        if opcode == "OpSampledImage":
            return self._origins(operands[1]) + self._origins(operands[2])
        return self._origins(operands[1]) if opcode in _PASSED_ON else [value]

    def adapted(self) -> bytes:
        """The module, changed so that a driver must do as the simulator does.

        That converts no texel, so each channel of a storage image gets 32 bits. And it lets any index of a descriptor
        differ between lanes, so each is marked `NonUniform`.
        """
        replaced = {}
        for line, words in self.find("OpTypeImage"):
            if words[9] != "Unknown":
                name = {1: "R", 2: "Rg", 4: "Rgba"}[_channels(words[9])]
                suffix = {"SFLOAT": "f", "SINT": "i", "UINT": "ui"}[self._kind(words[3])]
                replaced[line] = " ".join([*words[:9], f"{name}32{suffix}", *words[10:]])
        marks = [
            f"OpDecorate {chain} NonUniform"
            for _, (chain, _, _, _, base, *_) in self.find("OpAccessChain")
            if "Binding" in self.decorations(base) and "Array" in self.definitions[self._pointee(base)][0]
        ]
        inserted = {self.first_capability: ["OpCapability ShaderNonUniform"], self.first_type: marks}
        return self.assembled(replaced, inserted if marks else {})


def _merged(first: Handle, second: Handle) -> Handle:
    """HLSL compilers declare the two halves of a combined image and sampler apart."""
    image, sampler = (first, second) if first.view else (second, first)
    if sampler.type == "SAMPLER" and image.type in ("SAMPLED_IMAGE", "COMBINED_IMAGE_SAMPLER"):
        return replace(image, type="COMBINED_IMAGE_SAMPLER")
    if first != second:
        raise NotApplicableError("one binding is declared with several types")
    return first


def _channels(texel_format: str) -> int:
    """Vulkan has no storage image of three wide channels."""
    letters = set(texel_format.lower().removesuffix("snorm"))
    return 4 if "b" in letters or texel_format == "Unknown" else 2 if "g" in letters else 1
