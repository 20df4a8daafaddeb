// The interface that tests/support/execution.py binds: two groups of 32 invocations, each with 16 words in and out.
// A shader must be free of races and undefined behaviour, and its floats must be exact unless they are `precise`.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[1024]; };
layout(binding = 1) buffer Outputs { uint outputs[]; };
layout(binding = 2) buffer Scratch { uint scratch[1024]; }; // Starts as zeros.
layout(set = 1, binding = 0) uniform Table { uvec4 table[8]; };
#ifndef PUSH_EXTRA // A shader may name the addresses of Inputs and Scratch, which follow.
#define PUSH_EXTRA
#endif
layout(push_constant) uniform Push { uint rounds; uint salt; PUSH_EXTRA }; // rounds is 5.

#define ID gl_GlobalInvocationID.x
#define LOCAL gl_LocalInvocationIndex
#define IN(k) inputs[ID * 16u + (uint(k) & 15u)]
#define OUT(k) outputs[ID * 16u + uint(k)]
#define SCRATCH(k) scratch[ID * 16u + (uint(k) & 15u)]
#define SMALL(k) float(int(IN(k) & 15u) - 8)
// Folds a value into a hash that depends on order.
#define NOTE(hash, value) hash = hash * 0x01000193u + uint(value) + 1u
