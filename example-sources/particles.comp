#version 460
// Advances particles under attractors, bounces them off the ground and respawns the dead ones.
layout(local_size_x = 64) in;

struct Particle { vec3 position; float life; vec3 velocity; uint seed; };
layout(binding = 0) buffer Particles { Particle particles[]; };
layout(binding = 1) uniform Emitter { vec4 attractors[4]; vec3 origin; float seconds; uint substeps; };

float random(inout uint seed) {
    seed = seed * 1664525u + 1013904223u;
    return float(seed >> 8) / 16777216.0;
}

Particle spawn(uint seed) {
    float angle = 6.2831853 * random(seed), speed = 1.0 + random(seed), life = 2.0 + 3.0 * random(seed);
    return Particle(origin, life, speed * vec3(cos(angle), 4.0, sin(angle)), seed);
}

void advance(inout Particle particle, float interval) {
    vec3 force = vec3(0.0, -9.81, 0.0) - 0.1 * particle.velocity;
    for (int i = 0; i < 4; i++) {
        vec3 offset = attractors[i].xyz - particle.position;
        force += attractors[i].w * offset * pow(dot(offset, offset) + 0.01, -1.5);
    }
    particle.velocity += interval * force;
    particle.position += interval * particle.velocity;
    if (particle.position.y >= 0.0) return;
    particle.position.y = 0.0;
    particle.velocity *= vec3(0.8, -0.5, 0.8);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= particles.length()) return;
    Particle particle = particles[index];
    particle.life -= seconds;
    if (particle.life <= 0.0) particle = spawn(particle.seed ^ index);
    for (uint i = 0; i < substeps; i++) advance(particle, seconds / float(substeps));
    particles[index] = particle;
}
