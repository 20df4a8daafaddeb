#version 460
// A private variable belongs to one function that has one call site, inside a loop.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint state = 3u;
struct Cache { uint key, value; };
Cache cache = Cache(99u, 0u);

uint cached_square(uint key) {
    state = state * 5u + key;
    if (cache.key == key) return cache.value + state;
    cache = Cache(key, key * key);
    return state;
}

void main() {
    for (uint i = 0u; i < 8u; i++) OUT(i) = cached_square(IN(i) & 3u);
}
