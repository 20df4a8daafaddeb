"""GLSL for the lint's tests, as glslang writes it. A line that must get a finding ends in `// warning` or `// note`."""

import re
from functools import cached_property

import wavec
from support import tools
from wavec.driver.lint import lint_module
from wavec.targets.built_in import DEFAULT_TARGET

_EXTENSIONS = "".join(
    f"#extension GL_{name} : require\n"
    for name in (
        *("EXT_nonuniform_qualifier", "EXT_demote_to_helper_invocation", "EXT_buffer_reference"),
        *(f"KHR_shader_subgroup_{kind}" for kind in ("basic", "arithmetic", "ballot", "vote", "shuffle", "quad")),
    )
)
_PRELUDES = {
    "frag": """
        layout(location = 0) in vec2 uv;
        layout(location = 1) flat in int material;
        layout(location = 2) in Extra { flat int kind; float weight; } extra;
        layout(location = 0) out vec4 color;
        layout(binding = 0) uniform sampler2D image;
        layout(binding = 1) uniform sampler2D images[8];
        layout(binding = 2) uniform texture2D textures[];
        layout(binding = 3) uniform sampler nearest;
        layout(push_constant) uniform Settings { int count; float cutoff; int which; };
    """,
    "comp": """
        layout(local_size_x = SIZE_X, local_size_y = SIZE_Y) in;
        layout(binding = 0) buffer Source { uint source[]; };
        layout(binding = 1) buffer Result { uint result[]; };
        layout(binding = 2) buffer Pairs { vec2 pairs[]; };
        layout(binding = 3) buffer Many { uint words[]; } many[4];
        layout(binding = 4, r32ui) uniform uimage2D counters[4];
        layout(buffer_reference) buffer Words { uint at[]; };
        layout(push_constant) uniform Settings { uint count; Words far; int which; };
        shared uint flag, partial[128];
        #define ID gl_GlobalInvocationID.x
        #define LOCAL gl_LocalInvocationIndex
    """,
}


def _with_main(body):
    return body if "void main" in body else f"void main() {{\n{body}\n}}"


def source(stage, body, size=(128, 1)):
    """`body` is that of `main`, unless it defines one."""
    body = _with_main(body)
    return (
        f"#version 460\n{_EXTENSIONS}#define SIZE_X {size[0]}\n#define SIZE_Y {size[1]}\n{_PRELUDES[stage]}\n{body}\n"
    )


def build(stage, body, flags=("-g",), **options):
    return tools.glslang(source(stage, body, **options), *flags, stage=stage)


def _marks(text):
    lines = enumerate(text.splitlines(), 1)
    return [(number, mark[1]) for number, line in lines if (mark := re.search(r"// (warning|note)$", line))]


def check(code, stage, body, edit=None, flags=("-g",), **options):
    """The rule must find the marked lines and no others. Returns its findings."""
    spirv = build(stage, body, flags, **options)
    if edit:
        spirv = wavec.assemble(edit(wavec.disassemble(spirv)))
    findings = [finding for finding in wavec.lint(spirv) if finding.code == code]
    assert sorted((finding.source_line, finding.level) for finding in findings) == _marks(
        source(stage, body, **options)
    )
    return findings


def cases(text):
    """Paragraphs, each named by its first line."""
    return dict(paragraph.strip().split("\n", 1) for paragraph in text.strip().split("\n\n"))


class Together:
    """Many cases as the arms of one uniform switch, since starting glslang costs more than all the rest."""

    def __init__(self, code, stage, bodies):
        self.names = list(bodies)
        self._code, self._stage = code, stage
        self._parts = [_with_main(body).replace("void main", f"void case{n}") for n, body in enumerate(bodies.values())]
        arms = "".join(f"case {n}: case{n}(); break; " for n in range(len(bodies)))
        self.body = "\n".join([*self._parts, f"void main() {{ switch (which) {{ {arms} }} }}"])

    @cached_property
    def _findings(self):
        found = lint_module(build(self._stage, self.body), DEFAULT_TARGET, simulate=False).findings
        return [finding for finding in found if finding.code == self._code]

    def check(self, name):
        """As `check`, for one case."""
        part = self._parts[self.names.index(name)]
        before = source(self._stage, self.body).partition(part)[0].count("\n")
        findings = [item for item in self._findings if 0 < item.source_line - before <= part.count("\n") + 1]
        assert sorted((finding.source_line - before, finding.level) for finding in findings) == _marks(part)
        return findings
