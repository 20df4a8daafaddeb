#version 460
// Sends each triangle to the shadow cascades that it touches.
layout(triangles, invocations = 4) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in vec2 uv[];
layout(location = 0) out vec2 out_uv;
layout(binding = 0) uniform Cascades { mat4 projections[4]; };

bool outside(vec4 corners[3]) {
    for (int axis = 0; axis < 2; axis++) {
        vec3 along = vec3(corners[0][axis], corners[1][axis], corners[2][axis]);
        if (all(lessThan(along, vec3(-1.0))) || all(greaterThan(along, vec3(1.0)))) return true;
    }
    return false;
}

void main() {
    vec4 corners[3];
    for (int i = 0; i < 3; i++) corners[i] = projections[gl_InvocationID] * gl_in[i].gl_Position;
    if (outside(corners)) return;
    for (int i = 0; i < 3; i++) {
        gl_Layer = gl_InvocationID;
        gl_Position = vec4(corners[i].xy, max(corners[i].z, 0.0), 1.0); // Casters before the near plane still count.
        out_uv = uv[i];
        EmitVertex();
    }
    EndPrimitive();
}
