#version 460
// Runs two banks of resonators over a signal. Split, each loop holds one bank's state, and more waves fit.
layout(local_size_x = 64) in;

layout(binding = 0) restrict readonly buffer Signal { float signal[]; };
layout(binding = 1) restrict writeonly buffer Levels { vec2 levels[]; };
layout(push_constant) uniform Sizes { uint count; };

struct Bank { mat4 position; mat4 velocity; };

float excite(inout Bank bank, float force, float stiffness) {
    const mat4 modes = mat4(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
    bank.velocity = 0.99 * bank.velocity + force - stiffness * matrixCompMult(modes, bank.position);
    bank.position += bank.velocity;
    return dot(bank.position * vec4(0.25), vec4(0.25));
}

void main() {
    uint first = gl_GlobalInvocationID.x * count;
    Bank low = Bank(mat4(0.0), mat4(0.0)), high = low;
    for (uint i = first; i < first + count; i++) {
        levels[i].x = excite(low, signal[i], 0.001);
        levels[i].y = excite(high, signal[i], 0.05);
    }
}
