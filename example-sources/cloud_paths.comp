#version 460
// Follows light through a cloud by delta tracking. Most collisions are null ones, and cheap. A real one samples the sun
// and a new direction, and some lane has one in nearly every trip, which is where `iteration-delay` pays.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Rays { vec4 rays[]; };
layout(binding = 1) writeonly buffer Light { float light[]; };
layout(push_constant) uniform Sizes { uint collisions; };

const vec3 SUN = vec3(0.48, 0.8, 0.36);
const float FORWARD = 0.6;

float random(inout uint state) {
    state = state * 747796405u + 2891336453u;
    return float(state >> 8) / 16777216.0;
}

// As a share of the greatest density that the tracking allows for.
float density(vec3 place) {
    vec3 cell = abs(fract(place * 0.13) - 0.5);
    return 0.04 + 0.9 * cell.x * (cell.y + cell.z);
}

float sunlight(vec3 place) {
    float depth = 0.0;
    for (int tap = 0; tap < 12; tap++) depth += density(place + SUN * (float(tap) + 0.5));
    return exp(-depth);
}

vec3 scatter(vec3 direction, inout uint state) {
    float spread = (1.0 - FORWARD * FORWARD) / (1.0 - FORWARD + 2.0 * FORWARD * random(state));
    float cosine = (1.0 + FORWARD * FORWARD - spread * spread) / (2.0 * FORWARD), turn = 6.2831853 * random(state);
    vec3 side = normalize(cross(direction, abs(direction.x) < 0.7 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
    vec3 across = cos(turn) * side + sin(turn) * cross(direction, side);
    return cosine * direction + sqrt(max(0.0, 1.0 - cosine * cosine)) * across;
}

void main() {
    uint state = gl_GlobalInvocationID.x * 2654435769u;
    vec4 ray = rays[gl_GlobalInvocationID.x];
    vec3 place = 40.0 * ray.xyz, direction = normalize(vec3(ray.w, -1.0, 0.5));
    float weight = 1.0, gathered = 0.0;
    for (uint collision = 0; collision < collisions; collision++) {
        place -= direction * log(1.0 - random(state));
        if (random(state) < density(place)) {
            weight *= 0.97;
            gathered += weight * sunlight(place);
            direction = scatter(direction, state);
        }
    }
    light[gl_GlobalInvocationID.x] = gathered;
}
