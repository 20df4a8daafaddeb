#version 460
// Shades rays after a diffuse bounce, so that hits and misses lie mixed. A miss marches through the sky, and a hit
// towards the sun for its shadow. `thread-reallocation` gathers the hits in some waves and the misses in the others.
layout(local_size_x = 256) in;

layout(binding = 0) readonly buffer Rays { vec4 rays[]; }; // A direction, or with under 0.5 in w the point of a hit.
layout(binding = 1) writeonly buffer Light { float light[]; };
layout(push_constant) uniform Sizes { uint count; uint steps; };

const vec3 SUN = vec3(0.48, 0.8, 0.36);

float distanceToScene(vec3 point) {
    vec3 cell = fract(point) - 0.5;
    float pillars = length(cell.xz) - 0.1, hills = point.y + 0.2 * sin(3.0 * point.x) * cos(2.0 * point.z);
    return min(min(pillars, hills), length(cell) - 0.2);
}

float shadow(vec3 point) {
    float lit = 1.0, travelled = 0.02;
    for (uint step = 0; step < steps; step++) {
        float clearance = distanceToScene(point + travelled * SUN);
        lit = min(lit, 8.0 * clearance / travelled);
        travelled += clamp(clearance, 0.01, 0.2);
    }
    return max(lit, 0.0);
}

float sky(vec3 direction) {
    float scattered = 0.0, depth = 0.0, facing = dot(direction, SUN);
    for (uint step = 0; step < steps; step++) {
        vec3 point = vec3(0.0, 6.0, 0.0) + direction * (0.02 * float(step));
        float height = length(point) - 6.0, air = exp(-8.0 * height), haze = exp(-40.0 * height);
        depth += 0.02 * (air + 0.5 * haze);
        scattered += exp(-depth) * (air * (1.0 + facing * facing) + haze * pow(1.6 - 1.5 * facing, -1.5));
    }
    return 0.02 * scattered;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= count) return;
    vec4 ray = rays[id];
    light[id] = ray.w < 0.5 ? shadow(ray.xyz) : sky(normalize(ray.xyz));
}
