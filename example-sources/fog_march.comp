#version 460
// Marches through height fog. The phase function is the same at each step, and moves ahead of the loop.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Rays { vec4 rays[]; };
layout(binding = 1) writeonly buffer Light { float light[]; };
layout(push_constant) uniform Sizes { uint count; };

float phase(float cosine, float anisotropy) {
    float square = anisotropy * anisotropy;
    return (1.0 - square) / (12.566 * pow(1.0 + square - 2.0 * anisotropy * cosine, 1.5));
}

void main() {
    vec4 ray = rays[gl_GlobalInvocationID.x];
    float transmittance = 1.0, scattered = 0.0;
    for (uint i = 0; i < count; i++) {
        float density = 0.1 * exp(-ray.y * ray.w * float(i));
        scattered += transmittance * density * phase(dot(normalize(ray.xyz), vec3(0.6, 0.8, 0.0)), 0.7);
        transmittance *= exp(-density);
    }
    light[gl_GlobalInvocationID.x] = scattered;
}
