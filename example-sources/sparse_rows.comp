#version 460
// One step of PageRank: a sparse matrix, in compressed rows, times a vector. Each invocation takes every Nth row.
// Most pages have a few links and some have hundreds, which is where `loop-collapse` pays.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Rows { uint row_starts[]; };
layout(binding = 1) readonly buffer Columns { uint columns[]; };
layout(binding = 2) readonly buffer Shares { float shares[]; };
layout(binding = 3) writeonly buffer Ranks { float ranks[]; };
layout(push_constant) uniform Sizes { uint rows; };

const float DAMPING = 0.85;

void main() {
    uint stride = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint row = gl_GlobalInvocationID.x; row < rows; row += stride) {
        uint first = row_starts[row], end = row_starts[row + 1];
        float sum = 0.0;
        for (uint link = first; link < end; link++) sum += shares[columns[link]];
        ranks[row] = (1.0 - DAMPING) / float(rows) + DAMPING * sum;
    }
}
