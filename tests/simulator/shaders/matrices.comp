#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Factors { float16_t factors[]; };
layout(binding = 1) buffer Sums { float sums[]; };

void main() {
    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a;
    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
    coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> c;
    uint start = 256 * gl_WorkGroupID.x;
    coopMatLoad(a, factors, start, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, factors, start + 128, 8, gl_CooperativeMatrixLayoutColumnMajor);
    coopMatLoad(c, sums, start, 8, gl_CooperativeMatrixLayoutRowMajor);
    c = coopMatMulAdd(a, b, c * 0.5) - c;
    for (int i = 0; i < c.length(); i++) c[i] = max(c[i], -0.25);
    coopMatStore(c, sums, start + 64, 12, gl_CooperativeMatrixLayoutColumnMajor);
}
