"""The resource limits of `-flimit`."""

import re

from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.shaderc import Setting

# In the order of `shaderc_limit`.
_NAMES = """
    MaxLights MaxClipPlanes MaxTextureUnits MaxTextureCoords MaxVertexAttribs MaxVertexUniformComponents
    MaxVaryingFloats MaxVertexTextureImageUnits MaxCombinedTextureImageUnits MaxTextureImageUnits
    MaxFragmentUniformComponents MaxDrawBuffers MaxVertexUniformVectors MaxVaryingVectors MaxFragmentUniformVectors
    MaxVertexOutputVectors MaxFragmentInputVectors MinProgramTexelOffset MaxProgramTexelOffset MaxClipDistances
    MaxComputeWorkGroupCountX MaxComputeWorkGroupCountY MaxComputeWorkGroupCountZ MaxComputeWorkGroupSizeX
    MaxComputeWorkGroupSizeY MaxComputeWorkGroupSizeZ MaxComputeUniformComponents MaxComputeTextureImageUnits
    MaxComputeImageUniforms MaxComputeAtomicCounters MaxComputeAtomicCounterBuffers MaxVaryingComponents
    MaxVertexOutputComponents MaxGeometryInputComponents MaxGeometryOutputComponents MaxFragmentInputComponents
    MaxImageUnits MaxCombinedImageUnitsAndFragmentOutputs MaxCombinedShaderOutputResources MaxImageSamples
    MaxVertexImageUniforms MaxTessControlImageUniforms MaxTessEvaluationImageUniforms MaxGeometryImageUniforms
    MaxFragmentImageUniforms MaxCombinedImageUniforms MaxGeometryTextureImageUnits MaxGeometryOutputVertices
    MaxGeometryTotalOutputComponents MaxGeometryUniformComponents MaxGeometryVaryingComponents
    MaxTessControlInputComponents MaxTessControlOutputComponents MaxTessControlTextureImageUnits
    MaxTessControlUniformComponents MaxTessControlTotalOutputComponents MaxTessEvaluationInputComponents
    MaxTessEvaluationOutputComponents MaxTessEvaluationTextureImageUnits MaxTessEvaluationUniformComponents
    MaxTessPatchComponents MaxPatchVertices MaxTessGenLevel MaxViewports MaxVertexAtomicCounters
    MaxTessControlAtomicCounters MaxTessEvaluationAtomicCounters MaxGeometryAtomicCounters MaxFragmentAtomicCounters
    MaxCombinedAtomicCounters MaxAtomicCounterBindings MaxVertexAtomicCounterBuffers MaxTessControlAtomicCounterBuffers
    MaxTessEvaluationAtomicCounterBuffers MaxGeometryAtomicCounterBuffers MaxFragmentAtomicCounterBuffers
    MaxCombinedAtomicCounterBuffers MaxAtomicCounterBufferSize MaxTransformFeedbackBuffers
    MaxTransformFeedbackInterleavedComponents MaxCullDistances MaxCombinedClipAndCullDistances MaxSamples
    MaxMeshOutputVerticesNV MaxMeshOutputPrimitivesNV MaxMeshWorkGroupSizeX_NV MaxMeshWorkGroupSizeY_NV
    MaxMeshWorkGroupSizeZ_NV MaxTaskWorkGroupSizeX_NV MaxTaskWorkGroupSizeY_NV MaxTaskWorkGroupSizeZ_NV
    MaxMeshViewCountNV MaxMeshOutputVerticesEXT MaxMeshOutputPrimitivesEXT MaxMeshWorkGroupSizeX_EXT
    MaxMeshWorkGroupSizeY_EXT MaxMeshWorkGroupSizeZ_EXT MaxTaskWorkGroupSizeX_EXT MaxTaskWorkGroupSizeY_EXT
    MaxTaskWorkGroupSizeZ_EXT MaxMeshViewCountEXT MaxDualSourceDrawBuffersEXT
""".split()
# glslang's files of limits have these too. Like glslc, we read them and change nothing.
_IGNORED = """
    nonInductiveForLoops whileLoops doWhileLoops generalUniformIndexing generalAttributeMatrixVectorIndexing
    generalVaryingIndexing generalSamplerIndexing generalVariableIndexing generalConstantMatrixVectorIndexing
""".split()


def read_limits(text: str) -> list[Setting]:
    """From names and values with blanks between."""
    words = text.split()
    settings: list[Setting] = []
    for name, value in zip(words[::2], [*words[1::2], ""], strict=False):
        if name not in _NAMES + _IGNORED:
            raise RequestError(f"-flimit: invalid resource limit: {name}")
        if not re.fullmatch("-?[0-9]{1,10}", value) or not -(2**31) <= int(value) < 2**31:
            raise RequestError(f"-flimit: the limit {name} needs an integer, not '{value}'")
        if name in _NAMES:
            settings.append(("limit", _NAMES.index(name), int(value)))
    return settings
