#pragma once

layout(set = 0, binding = 0) uniform Frame {
    mat4 view_projection;
    mat4 shadow_projection;
    vec4 eye;
    vec4 fog;  // Colour and density.
    vec4 light_positions[8];
    vec4 light_colours[8];
} frame;
