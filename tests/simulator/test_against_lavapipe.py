"""The simulator gives the buffers that a real Vulkan driver gives, on every shader of tests/shaders.

The reference runs each, and so does the wave program. One without subgroup operations runs on one of the
targets, or on all with WAVEMILL_FULL=1.
"""

import functools
from contextlib import closing

import numpy as np
import pytest

import wavec
from support import execution, lavapipe, tools
from support.sampling import FULL
from support.simulation import shader
from wavec.driver.specialize import bits_by_id
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import PUSH_CONSTANTS, Interface
from wavec.targets.built_in import TARGETS
from wavec.verifier.studies import Source

NAMES = sorted(path.stem for path in execution.SHADER_FOLDER.glob("*.comp"))
ADDRESSES = {execution.INPUTS: 0x1_FFFF_F800, execution.SCRATCH: 0x7000}  # The first crosses a 4 GiB boundary.
PUSHED = execution.PUSH_CONSTANTS + np.array(list(ADDRESSES.values()), "<u8").tobytes()
WAVE_SIZES = {"wave4": 4, "simd8": 8, "wave8": 8}


@functools.cache
def compiled(name):
    return tools.glslang(execution.SHADER_FOLDER / f"{name}.comp", env="vulkan1.3")


@functools.cache
def on_lavapipe(name, subgroup_size):
    return execution.run(compiled(name), subgroup_size=subgroup_size)


def targets_for(name):
    targets = [*WAVE_SIZES]
    return (
        targets if FULL or b"GL_KHR_shader_subgroup" in compiled(name) else [targets[NAMES.index(name) % len(targets)]]
    )


def on_reference(spirv, wave_size, buffers, spec_constants=None, **inputs):
    with closing(Source(spirv)) as source:
        executable = source.executable(0, wave_size, bits_by_id(spirv, spec_constants or {}), Interface())
        outcome = executable.run(Inputs(buffers={binding: [data] for binding, data in buffers.items()}, **inputs))
        assert outcome.has_ended and not outcome.faults
        return {binding: outcome.buffers(binding)[0].data for binding in buffers}


def assert_same(found, expected, label):
    for binding, data in expected.items():
        words = np.frombuffer(found[binding], "<u4"), np.frombuffer(data, "<u4")
        np.testing.assert_array_equal(*words, err_msg=f"buffer {binding} {label}")


@pytest.mark.parametrize("name", NAMES)
def test_the_reference_gives_the_same_buffers(name):
    buffers = execution.initial_buffers() | {PUSH_CONSTANTS: PUSHED}
    for size in {WAVE_SIZES[target] for target in targets_for(name)}:
        found = on_reference(
            compiled(name), size, buffers, execution.SPEC_CONSTANTS, groups=execution.GROUPS, addresses=ADDRESSES
        )
        assert_same(found, on_lavapipe(name, size), f"in waves of {size}")


@pytest.mark.parametrize("name", NAMES)
def test_the_wave_program_gives_the_same_buffers(name, monkeypatch):
    monkeypatch.setitem(TARGETS, "wave8", TARGETS["wave4"]._replace(name="wave8", wave_size=8))
    for target in targets_for(name):
        expected = on_lavapipe(name, TARGETS[target].wave_size)
        for passes in (["lower-subgroups"] if target == "simd8" else [], None):
            found = wavec.simulate(
                compiled(name),
                target=target,
                groups=execution.GROUPS,
                buffers=execution.initial_buffers(),
                passes=passes,
                push_constants=PUSHED,
                spec_constants=execution.SPEC_CONSTANTS,
                addresses=ADDRESSES,
            )
            assert_same(found, expected, f"on {target} with passes={passes}")


FLOAT_CALLS = """
    sin(x) cos(x) tan(x*0.5) asin(x*0.9) acos(x*0.9) atan(x) atan(x,y) sinh(x) cosh(x) tanh(x) asinh(x) acosh(y+1.0)
    atanh(x*0.9) exp(x) exp2(x) log(y) log2(y) pow(y,x) sqrt(y) inversesqrt(y) radians(x) degrees(x) round(x*9.0)
    sign(x) mix(x,y,0.3) smoothstep(-y,y,x) fma(x,y,x) ldexp(x,ivec4(3)) mod(x,y) normalize(x) reflect(x,normalize(y))
    refract(normalize(x),normalize(y),0.8) faceforward(x,y,x) vec4(length(x),distance(x,y),dot(x,y),0)
    vec4(cross(x.xyz,y.xyz),determinant(mat2(x))) inverse(mat4(x,y,x.wzyx,y.yxwz)+mat4(9))*x
    unpackSnorm4x8(packSnorm4x8(x)) unpackHalf2x16(packHalf2x16(x.xy)).xyxy vec4(dvec4(x)/dvec4(y)) vec4(f16vec4(x))
    subgroupAdd(x) subgroupInclusiveMul(y) subgroupMin(x) subgroupQuadSwapHorizontal(x) subgroupShuffleXor(x,3u)
""".split()


@pytest.mark.parametrize("target", ["wave4", "simd8"])
def test_float_functions_agree_within_vulkans_precision(target):
    stores = "".join(f"results[{row}][id] = {call};\n" for row, call in enumerate(FLOAT_CALLS))
    declarations = "layout(binding = 1) buffer Floats { vec4 xs[32]; vec4 ys[32]; vec4 results[][32]; };"
    spirv = shader(f"vec4 x = xs[id], y = ys[id];\n{stores}", declarations, size=32)
    floats = np.zeros((2 + len(FLOAT_CALLS), 128), np.float32)
    floats[:2] = np.random.default_rng(0).uniform([[-1], [0.5]], [[1], [2]], (2, 128))
    buffers = {(0, 0): bytes(4), (0, 1): floats.tobytes()}
    expected = lavapipe.run(spirv, buffers, subgroup_size=TARGETS[target].wave_size)
    found = (
        wavec.simulate(spirv, target=target, groups=1, buffers=buffers),
        on_reference(spirv, WAVE_SIZES[target], buffers),
    )
    rows = (np.frombuffer(each[0, 1], np.float32).reshape(floats.shape)[2:] for each in (expected, *found))
    for call, theirs, *sides in zip(FLOAT_CALLS, *rows, strict=True):
        # Vulkan allows sine and cosine an error of 2**-11, and a conversion to 16 bits may round either way.
        is_loose = any(name in call for name in ("sin", "cos", "tan", "Half", "f16"))
        for ours in sides:
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=2**-11 if is_loose else 1e-5, err_msg=call)
