#version 450
#include "frame.glsl"
#include "skinning.glsl"

layout(constant_id = 0) const bool FLIP_Y = false;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
#ifdef INSTANCED
layout(location = 5) in vec3 offset;
#else
const vec3 offset = vec3(0.0);
#endif
layout(location = 0) out vec3 out_position;
layout(location = 1) out vec3 out_normal;
layout(location = 2) out vec2 out_uv;

void main() {
    out_position = skinned(vec4(position, 1.0)).xyz + offset;
    out_normal = skinned(vec4(normal, 0.0)).xyz;
    out_uv = uv;
    gl_Position = frame.view_projection * vec4(out_position, 1.0);
    if (FLIP_Y) gl_Position.y = -gl_Position.y;
}
