#version 450
#include "frame.glsl"
#include "lighting.glsl"

layout(constant_id = 0) const int LIGHT_COUNT = 1;
layout(constant_id = 1) const int TONE_MAP = 0;
layout(constant_id = 2) const bool ALPHA_TEST = false;

layout(set = 1, binding = 0) uniform sampler2D albedo_map;
layout(set = 1, binding = 1) uniform sampler2D normal_map;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    vec4 albedo = texture(albedo_map, uv);
    vec3 facing = normal;
#ifdef NORMAL_MAP
    facing += texture(normal_map, uv).xyz * 2.0 - 1.0;
#endif
    facing = normalize(facing);
    vec3 light = vec3(0.0);
    for (int index = 0; index < LIGHT_COUNT; ++index) light += diffuse(index, position, facing);
    light *= albedo.rgb * visibility(position);
#ifdef FOG
    light = mix(frame.fog.rgb, light, exp(-frame.fog.a * distance(frame.eye.xyz, position)));
#endif
    if (TONE_MAP == 1) light /= 1.0 + light;
    if (TONE_MAP == 2) light = 1.0 - exp(-light);
    if (ALPHA_TEST && albedo.a < 0.5) discard;
    colour = vec4(light, albedo.a);
}
