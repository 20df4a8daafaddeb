#version 460
// One step of a lattice Boltzmann flow (D3Q19) of oil and water through porous rock, where fluid and solid cells lie
// mixed. It reads what streams in and what the cell holds, and then looks at the cell's kind. `branch-splitting` leaves
// each arm to read its own.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Rock { float porosity[]; }; // Under 0.5 for fluid.
layout(binding = 1) buffer Lattice { vec2 f[]; };               // The old step, and after it the new one.
layout(push_constant) uniform Sizes { uint cells; uint side; };

const ivec3 WAYS[19] = ivec3[](
    ivec3(1, 0, 0), ivec3(0, 1, 0), ivec3(0, 0, 1), ivec3(1, 1, 0), ivec3(1, -1, 0), ivec3(1, 0, 1), ivec3(1, 0, -1),
    ivec3(0, 1, 1), ivec3(0, 1, -1), ivec3(0, 0, 0), ivec3(0, -1, 1), ivec3(0, -1, -1), ivec3(-1, 0, 1), ivec3(-1, 0, -1),
    ivec3(-1, 1, 0), ivec3(-1, -1, 0), ivec3(0, 0, -1), ivec3(0, -1, 0), ivec3(-1, 0, 0));

void main() {
    uint cell = gl_GlobalInvocationID.x;
    if (cell >= cells) return;
    vec2 streamed[19], held[19];
    for (uint k = 0; k < 19; k++) {
        uint offset = uint(WAYS[k].x) + side * (uint(WAYS[k].y) + side * uint(WAYS[k].z));
        streamed[k] = f[k * cells + ((cell - offset) & (cells - 1))];
        held[k] = f[k * cells + cell];
    }
    if (porosity[cell] < 0.5) {
        vec2 density = vec2(0.0);
        vec3 velocity = vec3(0.0);
        for (uint k = 0; k < 19; k++) {
            density += streamed[k];
            velocity += (streamed[k].x + streamed[k].y) * vec3(WAYS[k]);
        }
        velocity /= density.x + density.y;
        for (uint k = 0; k < 19; k++) {
            vec3 way = vec3(WAYS[k]);
            float along = dot(way, velocity), weight = k == 9 ? 1.0 / 3.0 : 1.0 / (18.0 * dot(way, way));
            vec2 rest = weight * density * (1.0 + 3.0 * along + 4.5 * along * along - 1.5 * dot(velocity, velocity));
            f[(19 + k) * cells + cell] = mix(streamed[k], rest, 1.2);
        }
    } else {
        for (uint k = 0; k < 19; k++) f[(19 + k) * cells + cell] = held[18 - k];
    }
}
