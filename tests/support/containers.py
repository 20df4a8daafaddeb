"""Write zip and tar archives and Fossilize databases, as bytes."""

import base64
import io
import json
import struct
import tarfile
import warnings
import zipfile
import zlib


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    """`members` are pairs of a name or a ZipInfo, and bytes."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return buffer.getvalue()


def tar_header(name, size=0, kind=tarfile.REGTYPE, style=tarfile.PAX_FORMAT):
    member = tarfile.TarInfo(name)
    member.size, member.type, member.linkname = size, kind, "a.spv" if kind in b"12" else ""
    return member.tobuf(style, "utf-8", "surrogateescape")


def tar_member(name, data=b"", **options):
    return tar_header(name, len(data), **options) + data + bytes(-len(data) % 512)


def tar_of(members, **options):
    return b"".join(tar_member(name, data, **options) for name, data in members) + bytes(1024)


def leb128(code):
    encoded = bytearray()
    for (word,) in struct.iter_unpack("<I", code):
        while word >= 0x80:
            encoded.append(word & 0x7F | 0x80)
            word >>= 7
        encoded.append(word)
    return bytes(encoded)


def foz_payload(key, code, as_base64=False, /, **changes):
    varints = b"" if as_base64 else b"\0" + leb128(code)
    where = (
        {"code": base64.b64encode(code).decode()} if as_base64 else {"varintOffset": 0, "varintSize": len(varints) - 1}
    )
    module = {"flags": 0, "codeSize": len(code), **where, **changes}
    return json.dumps({"version": 6, "shaderModules": {f"{key:016x}": module}}).encode() + varints


def foz_entry(key, payload, tag=4, flags=2, crc=None, raw_size=None):
    stored = zlib.compress(payload) if flags == 2 else payload
    sizes = (len(stored), flags, zlib.crc32(stored) if crc is None else crc, raw_size or len(payload))
    return f"{tag:024x}{key:016x}".encode() + struct.pack("<4I", *sizes) + stored


def foz_of(entries, version=6):
    return b"\x81FOSSILIZEDB\0\0\0" + bytes([version]) + b"".join(entries)


FOZ_SECTIONS = {
    "samplers": 1,
    "setLayouts": 2,
    "pipelineLayouts": 3,
    "renderPasses": 5,
    "renderPasses2": 5,
    "graphicsPipelines": 6,
    "computePipelines": 7,
    "raytracingPipelines": 9,
}
COMPUTE, VERTEX, FRAGMENT = 32, 1, 16
LAYOUT, RENDER_PASS = 0xA2, 0xA3


def foz_hash(key):
    return f"{key:016x}"


def foz_state(section, key, fields):
    text = json.dumps({"version": 6, section: {foz_hash(key): fields}})
    return foz_entry(key, text.encode(), tag=FOZ_SECTIONS[section])


def foz_features(**features):
    entry = {"version": 6, "applicationInfo": {"apiVersion": 1 << 22}, "physicalDeviceFeatures": features}
    return foz_entry(0xA0, json.dumps(entry).encode(), tag=0)


def foz_stage(stage, module, constants=None):
    """`constants` are 32-bit numbers by id."""
    fields = {"flags": 0, "stage": stage, "module": foz_hash(module), "name": "main"}
    if constants:
        data = struct.pack(f"<{len(constants)}I", *constants.values())
        entries = [{"offset": 4 * index, "size": 4, "constantID": key} for index, key in enumerate(constants)]
        fields["specializationInfo"] = {
            "dataSize": len(data),
            "data": base64.b64encode(data).decode(),
            "mapEntries": entries,
        }
    return fields


def foz_layout(*more_bindings):
    """The entries of `LAYOUT`, which has a storage buffer at binding 0."""
    bindings = [{"descriptorType": 7, "descriptorCount": 1, "stageFlags": 0x7FFFFFFF, "binding": 0}, *more_bindings]
    return [
        foz_state("setLayouts", 0xA1, {"flags": 0, "bindings": bindings}),
        foz_state("pipelineLayouts", LAYOUT, {"flags": 0, "pushConstantRanges": [], "setLayouts": [foz_hash(0xA1)]}),
    ]


def foz_render_pass(section="renderPasses", format=37):
    """The entry of `RENDER_PASS`, which has one colour attachment."""
    subpass = {"flags": 0, "pipelineBindPoint": 0, "colorAttachments": [{"attachment": 0, "layout": 2}]}
    attachment = {"flags": 0, "format": format, "samples": 1, "finalLayout": 2}
    return foz_state(section, RENDER_PASS, {"flags": 0, "attachments": [attachment], "subpasses": [subpass]})


def _foz_pipeline(section, key, fields):
    common = {"flags": 0, "layout": foz_hash(LAYOUT), "basePipelineHandle": foz_hash(0), "basePipelineIndex": -1}
    return foz_state(section, key, common | fields)


def foz_compute(key, module, constants=None, **changes):
    return _foz_pipeline("computePipelines", key, {"stage": foz_stage(COMPUTE, module, constants), **changes})


def foz_graphics(key, stages, **changes):
    """It draws triangles, from a vec4 at location 0."""
    state = {
        "renderPass": foz_hash(RENDER_PASS),
        "subpass": 0,
        "stages": stages,
        "dynamicState": {"flags": 0, "dynamicState": [0]},
        "vertexInputState": {
            "attributes": [{"location": 0, "binding": 0, "offset": 0, "format": 109}],
            "bindings": [{"binding": 0, "stride": 16, "inputRate": 0}],
        },
        "inputAssemblyState": {"topology": 3},
        "viewportState": {
            "viewportCount": 1,
            "scissorCount": 1,
            "scissors": [{"x": 0, "y": 0, "width": 9, "height": 9}],
        },
        "rasterizationState": {"lineWidth": 1.0},
        "multisampleState": {"rasterizationSamples": 1, "sampleMask": [1]},
        "colorBlendState": {"blendConstants": [0.0] * 4, "attachments": [{"colorWriteMask": 15}]},
    }
    return _foz_pipeline("graphicsPipelines", key, state | changes)


def foz_with_pipelines(modules, pipelines):
    """`modules` are SPIR-V by hash, and `pipelines` are entries. They may displace the layout or render pass."""
    shaders = [foz_entry(key, foz_payload(key, code)) for key, code in modules.items()]
    return foz_of([*pipelines, *foz_layout(), foz_render_pass(), *shaders])
