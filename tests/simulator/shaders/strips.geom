#version 460
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 6) out;
layout(location = 0) in vec3 normals[];
layout(location = 1) in Corner { vec2 uv; flat int count; } corners[];
layout(binding = 0) uniform Views { mat4 views[2]; };
layout(location = 0) out vec3 normal;
layout(location = 1) flat out int number;

void main() {
    for (int i = 0; i < 3 + (corners[0].count & 3); i++) {
        gl_Position = views[gl_InvocationID] * gl_in[i % 3].gl_Position;
        normal = normals[(i + 1) % 3] + corners[2].uv.xyx;
        number = 10 * i + corners[1].count;
        gl_Layer = gl_InvocationID;
        EmitVertex();
        if (i == 2) EndPrimitive();
    }
}
