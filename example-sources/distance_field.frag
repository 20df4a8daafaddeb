#version 460
// Marches rays through a signed distance field, with soft shadows, and writes depth for later passes.
layout(location = 0) in vec3 ray;
layout(location = 0) out vec4 colour;
layout(push_constant) uniform Scene { vec3 eye; float time; vec3 sun; float far; };

struct Sample { float gap; vec3 albedo; };

Sample blend(Sample a, Sample b, float softness) {
    float share = clamp(0.5 + 0.5 * (a.gap - b.gap) / softness, 0.0, 1.0);
    return Sample(mix(a.gap, b.gap, share) - softness * share * (1.0 - share), mix(a.albedo, b.albedo, share));
}

Sample field(vec3 point) {
    Sample nearest = Sample(point.y, vec3(0.4));
    for (int i = 0; i < 3; i++) {
        vec3 centre = vec3(2.0 * float(i - 1), 1.0 + sin(time + float(i)), 0.0);
        vec3 albedo = vec3(0.1);
        albedo[i] = 0.9;
        nearest = blend(nearest, Sample(distance(point, centre) - 0.8, albedo), 0.4);
    }
    return nearest;
}

bool march(vec3 direction, out float travelled) {
    travelled = 0.0;
    for (int i = 0; i < 96 && travelled < far; i++) {
        float gap = field(eye + travelled * direction).gap;
        if (gap < 1e-3 * travelled) return true;
        travelled += gap;
    }
    return false;
}

float shade(vec3 point) {
    float light = 1.0;
    for (float travelled = 0.05; travelled < 8.0;) {
        float gap = field(point + travelled * sun).gap;
        if (gap < 1e-3) return 0.0;
        light = min(light, 12.0 * gap / travelled);
        travelled += max(gap, 0.05);
    }
    return light;
}

void main() {
    vec3 direction = normalize(ray);
    float travelled;
    if (!march(direction, travelled)) discard;
    vec3 point = eye + travelled * direction;
    Sample hit = field(point);
    vec2 nudge = vec2(1e-3, 0.0);
    vec3 slope = vec3(field(point + nudge.xyy).gap, field(point + nudge.yxy).gap, field(point + nudge.yyx).gap);
    colour = vec4(hit.albedo * (0.1 + shade(point) * max(dot(normalize(slope - hit.gap), sun), 0.0)), 1.0);
    gl_FragDepth = travelled / far;
}
