#version 460
// Structs are copied between a buffer's layout and local variables, and a runtime array is measured.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Record { uvec3 key; uint count; uint history[4]; };
layout(binding = 2) buffer Records { Record records[]; };

Record touched(Record record, uint v) {
    record.history[record.count++ & 3u] = v;
    record.key = record.key.yzx + v;
    return record;
}

void main() {
    uint mine = ID * 2u;
    records[mine] = Record(uvec3(IN(0), IN(1), 2u), IN(2) & 3u, uint[4](1u, 2u, 3u, 4u));
    Record old = records[mine];
    for (uint i = 0u; i < 3u; i++) records[mine + (IN(i) & 1u)] = touched(records[mine], IN(i + 3u));
    OUT(0) = old.key.x + old.history[IN(7) & 3u];
    OUT(1) = records[mine].key.z + records[mine + 1u].count;
    OUT(2) = uint(records.length());
}
