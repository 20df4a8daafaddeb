"""AmberScript: named shaders, buffers, samplers and pipelines, and commands on them."""

import math
import re
from itertools import takewhile
from pathlib import Path

import numpy as np

from support.amber import data
from support.amber.data import Buffer, DataType, ExpectationError, NotApplicableError, number
from support.amber.drawing import draw, draw_grid, draw_rectangle
from support.amber.expectations import expect_colour, expect_numbers
from support.amber.pipeline import PASS_THROUGH, Attribute, Bound, Pipeline, Shader, compiled
from wavec.simulator.engine import isa
from wavec.simulator.inputs import Sampler
from wavec.simulator.interface import PUSH_CONSTANTS

_SHADER = re.compile(r"^(SHADER (?!.*(?:PASSTHROUGH|FILE)).*)\n((?s:.*?))^\s*END\b", re.MULTILINE)
_NUMERIC = re.compile(r"(?:(?:vec|mat(\d)x)(\d)<)?([a-z]+\d*)>?(\[\])?")
_WRAPPINGS = {"repeat": isa.REPEAT, "mirrored_repeat": isa.MIRROR, "clamp_to_edge": isa.CLAMP}
_IGNORED = ("DEVICE_FEATURE", "DEVICE_EXTENSION", "INSTANCE_EXTENSION", "SET")
_FIXED_FUNCTION = "depth, stencil, blending or other fixed-function state"


class Line(list[str]):
    def after(self, keyword: str) -> list[str]:
        """The values up to the next keyword."""
        rest = self[self.index(keyword) + 1 :] if keyword in self else []
        return list(takewhile(lambda word: not re.fullmatch(r"[A-Z][A-Z_]+|DIM_\dD|STD\d+", word), rest))

    def integers(self, keyword: str, *default: int) -> list[int]:
        return [int(word) for word in self.after(keyword)] or list(default)


class AmberScript:
    def __init__(self, text: str, folder: Path) -> None:
        self.has_checked = False
        """Whether anything was expected after a shader had run."""
        self._folder = folder
        self._sources = {match[1].split()[2]: match[2] for match in _SHADER.finditer(text)}
        text = re.sub(r"#.*", "", _SHADER.sub(r"\1", text)).replace("\\\n", " ")
        text = re.sub(r"\bDATA\s[^E]*?END\b", lambda match: " ".join(match[0].split()), text)
        text = re.sub(r"\n\s*(?=(MAG|MIN|MAX|ADDRESS|BORDER)_|SPECIALIZE|WIDTH)", " ", text)
        self._lines = iter([Line(line.split()) for line in text.split("\n") if line.strip()])
        self._shaders: dict[str, tuple[str, bytes]] = {}
        self._structs: dict[str, list[Line]] = {}
        self._buffers: dict[str, Buffer] = {}
        self._samplers: dict[str, Sampler] = {}
        self._pipelines: dict[str, Pipeline] = {}

    def run(self) -> None:
        for line in self._lines:
            self._obey(line)

    def _block(self) -> list[Line]:
        return list(takewhile(lambda line: line[0] != "END", self._lines))

    def _obey(self, line: Line) -> None:
        match [word for word in line if word != "TIMED_EXECUTION"]:
            case ["SHADER", stage, name, language, *_]:
                self._shaders[name] = stage, self._spirv(line, stage, name, language)
            case ["STRUCT", name]:
                self._structs[name] = self._block()
            case ["BUFFER" | "IMAGE", name, _, kind, *_]:
                self._buffers[name] = self._buffer(line, self._type(kind, "STD140" in line))
            case ["SAMPLER", name, *_]:
                self._samplers[name] = _sampler(line)
            case ["PIPELINE", _, name]:
                self._pipelines[name] = self._configured(Pipeline())
            case ["DERIVE_PIPELINE", name, "FROM", parent]:
                self._pipelines[name] = self._configured(self._pipelines[parent].derived())
            case ["REPEAT", count]:
                for command in self._block() * int(count):
                    self._obey(command)
            case ["COPY", source, "TO", target]:
                self._buffers[target].data = bytearray(self._buffers[source].data)
                self._buffers[target].extent = self._buffers[source].extent
            case ["CLEAR_COLOR", name, *colour]:
                self._pipelines[name].clear_colour = tuple(float(each) / 255 for each in colour)
            case ["CLEAR", name]:
                self._pipelines[name].clear()
            case ["RUN", name, *_]:
                self._run(self._pipelines[name], line)
            case ["EXPECT", name, *_]:
                self.has_checked |= any(pipeline.has_run for pipeline in self._pipelines.values())
                self._expect(self._buffers[name], line)
            case [command, *_] if command not in _IGNORED:
                raise NotApplicableError("virtual files, ray tracing or commands for depth and stencil")

    def _spirv(self, line: Line, stage: str, name: str, language: str) -> bytes:
        if language == "PASSTHROUGH":
            return compiled(stage, "GLSL", PASS_THROUGH)
        if language == "SPIRV-BIN":
            return (self._folder / line[-1]).read_bytes()
        text = (self._folder / line[-1]).read_text() if "FILE" in line else self._sources.get(name, "")
        return compiled(stage, language, text, *line.after("TARGET_ENV"))

    def _type(self, name: str, is_std140: bool) -> DataType:
        if name in self._structs:
            members = [
                (self._type(each[0], is_std140), each.integers("OFFSET", None)[0]) for each in self._structs[name]
            ]
            return data.struct_type(members, is_std140)
        if match := _NUMERIC.fullmatch(name):
            return data.numeric_type(match[3], int(match[2] or 1), int(match[1] or 1), bool(match[4]), is_std140)
        return data.format_type(name)

    def _buffer(self, line: Line, data_type: DataType) -> Buffer:
        if {"PNG", "SAMPLES", "MIP_LEVELS"} & set(line):
            raise NotApplicableError("PNG files, multisampling or drawing to levels")
        buffer, extent = Buffer(data_type), [line.integers(axis, 1)[0] for axis in ("WIDTH", "HEIGHT", "DEPTH")]
        items = line.integers("SIZE", math.prod(extent) * ("WIDTH" in line))[0]
        buffer.extent, count = tuple(extent) if "WIDTH" in line else None, items * len(data_type.scalars)
        buffer.reserve(items * data_type.stride)
        if "BINARY" in line:
            buffer.data = bytearray((self._folder / line[-1]).read_bytes())
        elif "TEXT" in line:
            buffer.write([number(word) for word in (self._folder / line[-1]).read_text().split()])
        elif "SERIES_FROM" in line:
            buffer.write(number(*line.after("SERIES_FROM")) + number(*line.after("INC_BY")) * np.arange(count))
        elif "FILL" in line:
            buffer.write([number(*line.after("FILL"))] * len(data_type.scalars))
            buffer.data = buffer.data[: data_type.stride] * items
        else:
            buffer.write([number(word) for word in line.after("DATA")])
        return buffer

    def _configured(self, pipeline: Pipeline) -> Pipeline:
        for line in self._block():
            match line:
                case ["ATTACH", name, *_]:
                    stage, spirv = self._shaders[name]
                    constants = {
                        int(line[at + 1]): number(line[at + 4]) for at, word in enumerate(line) if word == "SPECIALIZE"
                    }
                    pipeline.shaders[[*line.after("TYPE"), stage][0]] = Shader(
                        spirv, [*line.after("ENTRY_POINT"), "main"][0], constants
                    )
                case ["FRAMEBUFFER_SIZE", width, height]:
                    pipeline.size = (int(width), int(height))
                case ["BIND", "BUFFER", name, "AS", "color", "LOCATION", location]:
                    pipeline.colours[int(location)] = self._buffers[name]
                case ["BIND", "BUFFER", name, "AS", "push_constant"]:
                    pipeline.bound[PUSH_CONSTANTS] = [Bound(self._buffers[name])]
                case ["BIND", *_] if "BINDING" in line:
                    self._bind(pipeline, line)
                case ["VERTEX_DATA", name, "LOCATION", location, *_]:
                    attribute = Attribute(_vertex_view(self._buffers[name], line), "instance" in line)
                    pipeline.attributes[int(location)] = attribute
                case ["INDEX_DATA", name]:
                    pipeline.indices = self._buffers[name]
                case _:
                    raise NotApplicableError(_FIXED_FUNCTION)
        pipeline.size_attachments()
        return pipeline

    def _bind(self, pipeline: Pipeline, line: Line) -> None:
        binding, names = (*line.integers("DESCRIPTOR_SET"), *line.integers("BINDING")), line.after(line[1])
        if line[1].startswith("SAMPLER"):
            pipeline.samplers[binding] = [self._samplers[name] for name in names]
            return
        pipeline.samplers[binding] = [self._samplers[name] for name in line.after("SAMPLER")] * len(names)
        keywords = ("OFFSET", "DESCRIPTOR_OFFSET", "DESCRIPTOR_RANGE")
        pipeline.bound[binding] = [
            Bound(self._buffers[name], slice(dynamic + start, dynamic + start + size if size > 0 else None))
            for name, dynamic, start, size in zip(
                names, *(line.integers(each, *[0] * len(names)) for each in keywords), strict=True
            )
        ]

    def _run(self, pipeline: Pipeline, line: Line) -> None:
        if "DRAW_ARRAY" in line:
            (first,), (instance,) = line.integers("START_IDX", 0), line.integers("START_INSTANCE", 0)
            items = (pipeline.indices if "INDEXED" in line else pipeline.attributes[0].buffer).texels()
            vertices = range(first, first + line.integers("COUNT", len(items) - first)[0])
            vertices = items[vertices, 0].tolist() if "INDEXED" in line else vertices
            instances = range(instance, instance + line.integers("INSTANCE_COUNT", 1)[0])
            draw(pipeline, line[line.index("AS") + 1], vertices, instances, pipeline.attributes)
        elif "DRAW_GRID" in line:
            draw_grid(
                pipeline, *(np.array(line.after(each), float) for each in ("POS", "SIZE")), line.integers("CELLS")
            )
        elif "DRAW_RECT" in line:
            draw_rectangle(pipeline, *map(float, line.after("POS") + line.after("SIZE")), in_pixels=True)
        else:
            pipeline.dispatch(tuple(map(int, line[-3:])))

    def _expect(self, buffer: Buffer, line: Line) -> None:
        tolerances = line.after("TOLERANCE")
        if "EQ" in line:
            expect_numbers(buffer, line.integers("IDX")[0], line.after("EQ"), tolerances)
        elif colour := line.after("EQ_RGBA") or line.after("EQ_RGB"):
            scaled = [each if each.endswith("%") else str(float(each) / 255) for each in tolerances]
            expect_colour(buffer, line.integers("IDX") + line.integers("SIZE"), np.array(colour, float) / 255, scaled)
        elif "EQ_BUFFER" not in line:
            raise NotApplicableError("comparisons by order or by statistics")
        elif buffer.data != self._buffers[line[-1]].data:
            raise ExpectationError(f"{line[1]} differs from {line[-1]}")


def _sampler(line: Line) -> Sampler:
    filters = {(*line.after(f"{size}_FILTER"), "nearest")[0] for size in ("MAG", "MIN")}
    mode, *others = ((*line.after(f"ADDRESS_MODE_{axis}"), "repeat")[0] for axis in "UV")
    if len(filters) > 1 or others != [mode] or mode not in _WRAPPINGS or {"COMPARE", "UNNORMALIZED_COORDS"} & set(line):
        raise NotApplicableError("a sampler with a border, or with several filters or address modes")
    return Sampler(linear="linear" in filters, wrapping=_WRAPPINGS[mode])


def _vertex_view(buffer: Buffer, line: Line) -> Buffer:
    data_type = data.format_type(line[line.index("FORMAT") + 1]) if "FORMAT" in line else buffer.type
    starts = range(line.integers("OFFSET", 0)[0], len(buffer.data), line.integers("STRIDE", data_type.stride)[0])
    return Buffer(data_type, bytearray().join(buffer.data[start : start + data_type.stride] for start in starts))
