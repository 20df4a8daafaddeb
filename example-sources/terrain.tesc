#version 460
// Culls terrain patches against the frustum and tessellates each edge by its size on screen.
layout(vertices = 4) out;
layout(location = 0) in vec2 uv[];
layout(location = 0) out vec2 out_uv[4];
layout(binding = 0) uniform View { mat4 view_projection; vec4 planes[6]; vec3 eye; float detail; float height; };

bool visible(vec3 centre, float radius) {
    for (int i = 0; i < 6; i++) {
        if (dot(planes[i], vec4(centre, 1.0)) < -radius) return false;
    }
    return true;
}

float edge_level(int from, int to) {
    vec3 a = gl_in[from].gl_Position.xyz, b = gl_in[to].gl_Position.xyz;
    return clamp(detail * distance(a, b) / distance(eye, 0.5 * (a + b)), 1.0, 64.0);
}

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    out_uv[gl_InvocationID] = uv[gl_InvocationID];
    if (gl_InvocationID != 0) return;

    vec3 low = gl_in[0].gl_Position.xyz, high = gl_in[2].gl_Position.xyz + vec3(0.0, height, 0.0);
    bool drawn = visible(0.5 * (low + high), 0.5 * distance(low, high));
    for (int edge = 0; edge < 4; edge++) gl_TessLevelOuter[edge] = drawn ? edge_level((edge + 3) % 4, edge) : 0.0;
    gl_TessLevelInner[0] = max(gl_TessLevelOuter[1], gl_TessLevelOuter[3]);
    gl_TessLevelInner[1] = max(gl_TessLevelOuter[0], gl_TessLevelOuter[2]);
}
