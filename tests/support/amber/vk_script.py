"""VkScript: sections of shaders and of data, and then commands."""

import re

from support.amber.data import Buffer, DataType, NotApplicableError, format_type, number, numeric_type
from support.amber.drawing import draw, draw_rectangle
from support.amber.expectations import expect_colour, expect_numbers
from support.amber.pipeline import PASS_THROUGH, Attribute, Bound, Pipeline, Shader, compiled
from wavec.simulator.interface import PUSH_CONSTANTS, Binding

_COMPOSITE = re.compile(r"([iud]?)(8|16|64)?(?:vec(\d)|mat(\d)(?:x(\d))?)")


class VkScript:
    def __init__(self, text: str) -> None:
        self.has_checked = False
        """Whether anything was expected after a shader had run."""
        self._text = text
        self._pipeline = Pipeline(colours={0: Buffer(format_type("B8G8R8A8_UNORM"))})
        self._indices: list[int] = []
        self._tolerances: list[str] = []

    def run(self) -> None:
        _, *parts = re.split(r"^\[([a-z ]+)\]\s*?$", self._text, flags=re.MULTILINE)
        sections = dict(zip(parts[::2], parts[1::2], strict=True))
        for title, body in sections.items():
            self._read_section(title, body)
        self._pipeline.size_attachments()
        commands = _commands(sections.get("test", ""))
        for words in commands:  # From the start, a buffer has the size that all its writes need.
            if words[0] in ("ssbo", "uniform"):
                self._obey(words)
        for (bound,) in self._pipeline.bound.values():
            bound.buffer.data = bytearray(len(bound.buffer.data))
        for words in commands:
            self._obey(words)

    def _read_section(self, title: str, body: str) -> None:
        pipeline, (stage, is_shader, form) = self._pipeline, title.partition(" shader")
        if is_shader:
            language = {"": "GLSL", " passthrough": "GLSL", " spirv": "SPIRV-ASM"}.get(form, form)
            pipeline.shaders[stage] = Shader(compiled(stage, language, PASS_THROUGH if "pass" in form else body))
        elif title == "indices":
            self._indices = [int(word) for words in _commands(body) for word in words]
        elif title == "vertex data":
            self._read_vertices(*_commands(body))
        for name, *values in _commands(body) if title == "require" else ():
            if name == "fbsize":
                pipeline.size = (int(values[0]), int(values[1]))
            elif name in ("framebuffer", "depthstencil"):
                pipeline.colours[0] = Buffer(format_type(values[0]))

    def _read_vertices(self, headings: list[str], *rows: list[str]) -> None:
        columns = [(int(heading.split("/")[0]), Buffer(format_type(heading.split("/")[1]))) for heading in headings]
        for row in rows:
            for _, buffer in columns:
                count = len(buffer.type.scalars)
                buffer.write([number(word) for word in row[:count]], len(buffer.data))
                row = row[count:]
        self._pipeline.attributes = {location: Attribute(buffer) for location, buffer in columns}

    def _buffer(self, binding: Binding | str) -> Buffer:
        if isinstance(binding, str):
            binding = tuple(map(int, f"0:{binding}".split(":")[-2:]))
        return self._pipeline.bound.setdefault(binding, [Bound(Buffer(numeric_type("uint8")))])[0].buffer

    def _obey(self, words: list[str]) -> None:
        pipeline = self._pipeline
        match words:
            case ["ssbo", binding, "subdata", kind, offset, *values] | [
                "uniform",
                "ubo",
                binding,
                kind,
                offset,
                *values,
            ]:
                self._buffer(binding).write([*map(number, values)], int(offset), _type(kind, words[1] == "ubo"))
            case ["ssbo", binding, size]:
                self._buffer(binding).reserve(int(size))
            case ["uniform", kind, offset, *values]:
                self._buffer(PUSH_CONSTANTS).write([*map(number, values)], int(offset), _type(kind))
            case [stage, "entrypoint", name]:
                pipeline.shaders[stage] = Shader(pipeline.shaders[stage].spirv, name)
            case ["compute", *groups]:
                pipeline.dispatch(tuple(map(int, groups)))
            case ["clear", "color", *colour]:
                pipeline.clear_colour = tuple(map(float, colour))
            case ["clear"]:
                pipeline.clear()
            case ["draw", "rect", *rest] if "patch" not in rest:
                draw_rectangle(pipeline, *map(float, rest[-4:]), in_pixels="ortho" in rest)
            case ["draw", "arrays", *rest]:
                topology, first, count, *instances = (word for word in rest if not word.islower())
                vertices = range(int(first), int(first) + int(count))
                vertices = (
                    [self._indices[each] + int(first) for each in range(int(count))] if "indexed" in rest else vertices
                )
                draw(pipeline, topology, vertices, range(int([*instances, 1][0])), pipeline.attributes)
            case ["tolerance", *tolerances]:
                self._tolerances = tolerances
            case ["probe", "ssbo", kind, binding, offset, "==" | "~=" as comparison, *values]:
                self.has_checked |= pipeline.has_run
                tolerances = self._tolerances if comparison == "~=" else []
                expect_numbers(self._buffer(binding), int(offset), values, tolerances, _type(kind))
            case ["probe", *_] | ["relative", "probe", *_] if "ssbo" not in words:
                self.has_checked |= pipeline.has_run
                self._probe(words)
            case _:
                raise NotApplicableError("depth, stencil, blending or other fixed-function state")

    def _probe(self, words: list[str]) -> None:
        numbers, size = [float(word) for word in words if not word.isalpha()], self._pipeline.size
        colour = numbers[-4 if "rgba" in words else -3 :]
        scales = size * 2 if "relative" in words else (1,) * 4
        place = [int(each * scale) for each, scale in zip(numbers[: -len(colour)], scales, strict=False)]
        area = (0, 0, *size) if "all" in words else (*place, 1, 1)[:4]
        expect_colour(self._pipeline.colours[0], area, colour, self._tolerances)


def _commands(body: str) -> list[list[str]]:
    lines = re.sub(r"#.*|[(),]", " ", body.replace("\\\n", " ")).split("\n")
    return [line.split() for line in lines if line.strip()]


def _type(name: str, is_std140: bool = False) -> DataType:
    if not (match := _COMPOSITE.fullmatch(name)):
        return numeric_type(name.removesuffix("_t"))
    prefix, bits, length, columns, rows = match.groups()
    scalar = {"": "float", "d": "double", "i": "int", "u": "uint"}[prefix] + (bits or "")
    return numeric_type(scalar, int(length or rows or columns), int(columns or 1), is_std140=is_std140)
