#version 460
layout(location = 0) in vec3 position;
layout(location = 1) in mat3 frame;
layout(location = 4) in ivec2 bones;
layout(location = 5, component = 0) in vec2 uv;
layout(location = 5, component = 2) in float weight;
layout(binding = 0) uniform Camera { mat4 view; layout(row_major) mat3x4 tilt; mat4 joints[4]; vec3 light; float fog; };
layout(set = 1, binding = 0) buffer Seen { uint seen[]; };
layout(set = 1, binding = 1) uniform sampler2D heights;
layout(push_constant) uniform Push { vec2 shift; int mode; };
layout(constant_id = 3) const int STEPS = 3;
layout(location = 0) out vec3 normal;
layout(location = 1) out Surface { vec2 uv; flat ivec2 ids; mat2 spin; float fades[2]; } surface;

void main() {
    mat4 skin = weight * joints[bones.x & 3] + (1 - weight) * joints[bones.y & 3];
    vec4 world = skin * vec4(position, textureLod(heights, uv + shift, 1.25).g);
    for (int i = 0; i < (STEPS & 7); i++) world += tilt * frame[i % 3];
    gl_Position = view * world;
    gl_PointSize = 1 + abs(weight);
    normal = (mode & 1) == 0 ? transpose(frame) * light : cross(frame[0], frame[2]);
    surface.uv = uv.yx;
    surface.ids = bones * gl_VertexIndex + gl_InstanceIndex;
    surface.spin = outerProduct(uv, shift);
    surface.fades = float[](exp(-abs(fog)), smoothstep(0, 4, length(position)));
    seen[gl_VertexIndex] = bones.y ^ mode;
}
