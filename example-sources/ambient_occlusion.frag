#version 460
// Screen-space ambient occlusion from a depth buffer, sampled along a spiral.
layout(constant_id = 0) const int SAMPLES = 12;

layout(location = 0) in vec2 uv;
layout(location = 0) out float openness;
layout(binding = 0) uniform sampler2D depth;
layout(push_constant) uniform Settings { mat4 inverse_projection; float radius, bias, strength; };

vec3 view_position(vec2 at) {
    vec4 point = inverse_projection * vec4(at * 2.0 - 1.0, textureLod(depth, at, 0.0).r, 1.0);
    return point.xyz / point.w;
}

float occlusion(vec3 centre, vec3 normal, vec2 at) {
    if (at != clamp(at, 0.0, 1.0)) return 0.0;
    vec3 offset = view_position(at) - centre;
    float reach = length(offset);
    if (reach > radius || reach == 0.0) return 0.0;
    return max(dot(normal, offset) / reach - bias, 0.0) * (1.0 - reach / radius);
}

void main() {
    vec3 centre = view_position(uv);
    vec3 normal = normalize(cross(dFdy(centre), dFdx(centre)));
    ivec2 pixel = ivec2(gl_FragCoord.xy) & 3;
    float angle = float(pixel.x * 4 + pixel.y) * 0.3927;
    float sum = 0.0;
    for (int i = 0; i < SAMPLES; i++, angle += 2.39996) {
        float extent = sqrt((float(i) + 0.5) / float(SAMPLES)) * radius / -centre.z;
        sum += occlusion(centre, normal, uv + extent * vec2(cos(angle), sin(angle)));
    }
    openness = clamp(1.0 - strength * sum / float(SAMPLES), 0.0, 1.0);
}
