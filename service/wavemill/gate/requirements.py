"""What a shader's output newly asks of a device. One that lacks it cannot create the pipeline at all."""

from collections.abc import Iterator
from dataclasses import replace

from wavec.serve.requirements import declare_the_same, read_requirements
from wavemill.model.comparisons import Regression
from wavemill.model.figures import JobKey
from wavemill.model.policy import CAPABILITY, EXTENSION, SPIRV_VERSION

_OF_EVERY_DEVICE = {
    *("Matrix", "Shader", "InputAttachment", "Sampled1D", "Image1D", "SampledBuffer", "ImageBuffer"),
    *("ImageQuery", "DerivativeControl", "StorageImageExtendedFormats"),
}
"""The capabilities that Vulkan 1.0 grants with no feature or extension."""


def new_requirements(job: JobKey, base_output: bytes, head_output: bytes) -> Iterator[Regression]:
    if declare_the_same(base_output, head_output):
        return
    base, head = read_requirements(base_output), read_requirements(head_output)
    found = Regression(metric="", shader=job[0], target=job[1], change="")
    for metric, names in (
        (CAPABILITY, head.capabilities - base.capabilities - base.implied - _OF_EVERY_DEVICE),
        (EXTENSION, head.extensions - base.extensions),
    ):
        for name in sorted(names):
            yield replace(found, metric=metric, feature=name, change=f"it needs the {metric} {name}")
    if head.version > base.version:
        change = f"it needs SPIR-V {head.version}, where {base.version} was enough"
        yield replace(found, metric=SPIRV_VERSION, base=float(base.version), head=float(head.version), change=change)
