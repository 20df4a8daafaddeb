#version 460
// Linear-blend skinning with morph targets, for instanced characters.
layout(constant_id = 0) const uint MORPH_TARGETS = 2;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in uvec4 joints;
layout(location = 5) in vec4 weights;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec4 world_tangent;
layout(location = 3) out vec2 out_uv;

struct Instance { mat4 model; vec4 morph_weights; uint first_joint; };
layout(set = 0, binding = 0) uniform Camera { mat4 view_projection; };
layout(set = 1, binding = 0) readonly buffer Instances { Instance instances[]; };
layout(set = 1, binding = 1) readonly buffer Joints { mat4 joint_matrices[]; };
layout(set = 1, binding = 2) readonly buffer Morphs { vec4 morph_offsets[]; };

mat4 skin(uint first_joint) {
    if (weights.x == 0.0) return mat4(1.0);
    mat4 blended = mat4(0.0);
    for (int i = 0; i < 4; i++) blended += weights[i] * joint_matrices[first_joint + joints[i]];
    return blended;
}

void main() {
    Instance instance = instances[gl_InstanceIndex];
    vec3 morphed = position;
    for (uint target = 0; target < MORPH_TARGETS; target++) {
        morphed += instance.morph_weights[target] * morph_offsets[gl_VertexIndex * MORPH_TARGETS + target].xyz;
    }
    mat4 to_world = instance.model * skin(instance.first_joint);
    world_position = (to_world * vec4(morphed, 1.0)).xyz;
    world_normal = normalize(transpose(inverse(mat3(to_world))) * normal);
    world_tangent = vec4(normalize(mat3(to_world) * tangent.xyz), tangent.w);
    out_uv = uv;
    gl_Position = view_projection * vec4(world_position, 1.0);
}
