#version 460
// Operations that return two results, in a multi-word multiply.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint limbs[3] = uint[3](IN(0), IN(1), 0xffffffffu), carry = 0u;
    for (int i = 0; i < 3; i++) {
        uint high, low, overflow;
        umulExtended(limbs[i], IN(2), high, low);
        limbs[i] = uaddCarry(low, carry, overflow);
        carry = high + overflow;
    }
    uint borrow, three = 3u;
    int high, low, minus_two = -2;
    imulExtended(minus_two, 0x7fffffff, high, low);
    OUT(0) = limbs[0]; OUT(1) = limbs[1]; OUT(2) = limbs[2]; OUT(3) = carry;
    OUT(4) = usubBorrow(three, 5u, borrow);
    OUT(5) = borrow + uint(high) * 2u + uint(low);
}
