#version 460
// Prices a book of Asian options along one random path each. Calls and puts lie mixed, and both walk a path.
// `branch-distribution` makes the two loops one.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Book { vec4 options[]; }; // Spot, strike, volatility, and under 0.5 for a call.
layout(binding = 1) writeonly buffer Payoffs { float payoffs[]; };
layout(push_constant) uniform Sizes { uint count; uint steps; };

float gaussian(inout uint state) {
    state = state * 747796405u + 2891336453u;
    float radius = sqrt(-2.0 * log(float((state >> 16) + 1u) / 65537.0));
    return radius * cos(float(state & 0xffffu) * (6.2831853 / 65536.0));
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= count) return;
    vec4 option = options[id];
    uint state = id * 2654435761u;
    float price = option.x, sum = 0.0, spread = option.z * inversesqrt(float(steps)), payoff;
    if (option.w < 0.5) {
        for (uint step = 0; step < steps; step++) {
            price *= exp(spread * gaussian(state) - 0.5 * spread * spread);
            sum += price;
        }
        payoff = max(sum / float(steps) - option.y, 0.0);
    } else { // The puts go by the geometric mean.
        for (uint step = 0; step < steps; step++) {
            price *= exp(spread * gaussian(state) - 0.5 * spread * spread);
            sum += log(price);
        }
        payoff = max(option.y - exp(sum / float(steps)), 0.0);
    }
    payoffs[id] = payoff;
}
