#version 460
// One direction of a separable blur. Unrolled, its window and weights live in registers instead of scratch memory.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Blurred { float blurred[]; };

const int TAPS = 9;

void main() {
    uint centre = gl_GlobalInvocationID.x;
    float window[TAPS], weights[TAPS], total = 0.0;
    for (int i = 0; i < TAPS; i++) {
        window[i] = source[centre + i];
        weights[i] = exp(-0.125 * float((i - TAPS / 2) * (i - TAPS / 2)));
        total += weights[i];
    }
    float sum = 0.0;
    for (int i = 0; i < TAPS; i++) sum += window[i] * weights[i];
    blurred[centre] = sum / total;
}
