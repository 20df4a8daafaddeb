"""Lays what each side computed out in the same way: bytes, under the name of where they were left."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from support.beside_lavapipe.jobs import captured_words, pixel_of
from support.beside_lavapipe.memory import Memory
from support.beside_lavapipe.reflection import Handle, Reflection, Varying
from support.vulkan_jobs import UNTOUCHED, Binding, Results
from wavec.simulator.engine import isa
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import PUSH_CONSTANTS, Interface, Region
from wavec.simulator.outcome import Outcome

_VERTICES = "the vertices"
_UNTOUCHED_WORD = np.frombuffer(UNTOUCHED, np.uint32)[0]
_DEFINED_WORD = 0x01010101 * isa.DEFINED
_WRITTEN_WORD = 0x01010101 * (isa.DEFINED | isa.WRITTEN)


@dataclass(frozen=True)
class Layout:
    reflection: Reflection
    handles: Mapping[Binding, Handle]
    interface: Interface
    inputs: Inputs

    def _stores(self) -> Iterator[tuple[str, Region, int, bytes]]:
        """The name, the region, the element and the first contents of each buffer and storage image."""
        for region in self.interface.regions:
            if region.is_storage:
                entries = [image.texels for image in self.inputs.images[region.binding]]
            elif region.is_handle or region.is_uniform or region.binding in (None, PUSH_CONSTANTS):
                continue
            else:
                entries = self.inputs.buffers[region.binding]
            yield from ((f"{region.name}[{element}]", region, element, data) for element, data in enumerate(entries))

    def _outputs(self) -> list[Varying]:
        return self.reflection.varyings("Output", set(self.interface.by_name))

    def _pixel_outputs(self) -> list[Varying]:
        outputs = self._outputs() if self.reflection.model == "Fragment" else []
        return [each for each in outputs if each.words[0].place[0] not in ("SampleMask", "FragStencilRefEXT")]

    def of_driver(self, results: Results) -> dict[str, np.ndarray]:
        found = {
            name: np.frombuffer(results.stored[region.binding][at], np.uint8) for name, region, at, _ in self._stores()
        }
        if self.reflection.model in ("Vertex", "Geometry"):
            found[_VERTICES] = np.frombuffer(results.captured, np.uint8)
        for varying in self._pixel_outputs():
            xs, ys = np.array([pixel_of(each, self.inputs) for each in range(self.inputs.invocations)]).T
            columns = []
            for location, component in (word.place for word in varying.words):
                data = results.depth if location == "FragDepth" else results.attachments[location]
                columns.append(np.frombuffer(data, np.uint32).reshape(*results.screen[::-1], -1)[ys, xs, component])
            found[varying.region] = np.stack(columns, axis=1).ravel().view(np.uint8)
        return found

    def of_reference(self, outcome: Outcome, is_state: bool) -> dict[str, np.ndarray]:
        """The bytes, or else the state of each."""
        pages, found = outcome.readings.pages, dict[str, np.ndarray]()
        memory = Memory(pages.keys, pages.status if is_state else pages.data)
        for name, region, element, data in self._stores():
            found[name] = memory.read(region, element, bytes([isa.DEFINED]) * len(data) if is_state else data)
            if region.is_storage:
                found[name] = (
                    found[name].reshape(-1, isa.TEXEL_BYTES)[:, : 4 * self.handles[region.binding].channels].ravel()
                )

        def words(varying: Varying, invocation: int, vertex: int = 0) -> np.ndarray:
            region, empty = self.interface.by_name[varying.region], bytes(4 * len(varying.words))
            return memory.read(region, invocation, empty, vertex << isa.VERTEX_SHIFT).view(np.uint32)

        if self.reflection.model in ("Vertex", "Geometry"):
            outputs, is_geometry = self._outputs(), self.reflection.model == "Geometry"
            captured, vertices = captured_words(outputs), []
            for invocation, fate in enumerate(outcome.fates[: outcome.invocations]):
                for vertex in range(fate >> isa.FATE_BITS if is_geometry else 1):
                    read = {varying.variable: words(varying, invocation, vertex) for varying in outputs}
                    vertices += [read[varying.variable][index] for varying, index in captured]
            after_the_last = [_DEFINED_WORD if is_state else _UNTOUCHED_WORD] * len(captured) * is_geometry
            found[_VERTICES] = np.array(vertices + after_the_last, np.uint32).view(np.uint8)
        for varying in self._pixel_outputs():
            rows = np.array([words(varying, invocation) for invocation in range(outcome.invocations)])
            if varying.words[0].place[0] == "FragDepth" and not is_state:
                rows = np.clip(rows.view(np.float32), 0, 1).view(np.uint32)
            is_kept = np.array(outcome.fates[: outcome.invocations]) & isa.KEPT != 0
            rows[~is_kept] = _WRITTEN_WORD if is_state else _UNTOUCHED_WORD
            found[varying.region] = rows.ravel().view(np.uint8)
        return found
