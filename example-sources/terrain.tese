#version 460
// Displaces tessellated terrain by a height map with octaves of detail.
layout(quads, fractional_odd_spacing, cw) in;
layout(location = 0) in vec2 uv[];
layout(location = 0) out vec3 normal;
layout(location = 1) out vec2 out_uv;
layout(binding = 0) uniform View { mat4 view_projection; vec4 planes[6]; vec3 eye; float detail; float height; };
layout(binding = 1) uniform sampler2D heights;

vec4 across(vec4 a, vec4 b, vec4 c, vec4 d) {
    return mix(mix(a, b, gl_TessCoord.x), mix(d, c, gl_TessCoord.x), gl_TessCoord.y);
}

float elevation(vec2 at) {
    float sum = 0.0, weight = 0.75;
    for (int octave = 0; octave < 3; octave++, at *= 7.0, weight *= 0.2) sum += weight * textureLod(heights, at, 0.0).r;
    return height * sum;
}

void main() {
    out_uv = across(uv[0].xyxy, uv[1].xyxy, uv[2].xyxy, uv[3].xyxy).xy;
    vec4 point = across(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position, gl_in[3].gl_Position);
    float here = elevation(out_uv), texel = 1.0 / float(textureSize(heights, 0).x);
    normal = normalize(vec3(here - elevation(out_uv + vec2(texel, 0.0)), 1.0, here - elevation(out_uv + vec2(0.0, texel))));
    point.y += here;
    gl_Position = view_projection * point;
}
