#pragma once
#include "frame.glsl"

#if SHADOWS
layout(set = 0, binding = 1) uniform sampler2DShadow shadow_map;
#endif

float visibility(vec3 position) {
#if SHADOWS
    vec4 place = frame.shadow_projection * vec4(position, 1.0);
    float lit = textureProj(shadow_map, place);
#if SHADOWS == 2
    lit += textureProjOffset(shadow_map, place, ivec2(1, 0));
    lit += textureProjOffset(shadow_map, place, ivec2(0, 1));
    lit /= 3.0;
#endif
    return lit;
#else
    return 1.0;
#endif
}

vec3 diffuse(int light, vec3 position, vec3 normal) {
    vec3 towards = normalize(frame.light_positions[light].xyz - position);
    return frame.light_colours[light].rgb * max(dot(normal, towards), 0.0);
}
