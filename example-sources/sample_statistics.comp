#version 460
// The mean, variance and peak of each pixel's samples. Fused, the three loops load each sample once.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Samples { float samples[]; };
layout(binding = 1) writeonly buffer Statistics { vec4 statistics[]; };
layout(push_constant) uniform Sizes { uint count; };

void main() {
    uint first = gl_GlobalInvocationID.x * count;
    float sum = 0.0, squares = 0.0, peak = 0.0;
    for (uint i = 0; i < count; i++) sum += samples[first + i];
    for (uint i = 0; i < count; i++) squares += samples[first + i] * samples[first + i];
    for (uint i = 0; i < count; i++) peak = max(peak, samples[first + i]);
    float mean = sum / float(count);
    statistics[gl_GlobalInvocationID.x] = vec4(mean, squares / float(count) - mean * mean, peak, 0.0);
}
