#version 460
// Keeps each point of a strand at its length from the one before. Peeled, the loop no longer asks for the root.
layout(local_size_x = 64) in;

layout(binding = 0) buffer Points { vec4 points[]; };
layout(binding = 1) readonly buffer Roots { vec4 roots[]; };
layout(push_constant) uniform Sizes { int count; };

void main() {
    int strand = int(gl_GlobalInvocationID.x);
    vec3 previous = vec3(0.0);
    for (int i = 0; i < count; i++) {
        vec4 point = points[strand * count + i];
        if (i == 0) previous = roots[strand].xyz;
        else previous += point.w * normalize(point.xyz - previous + vec3(0.0, -0.01, 0.0));
        points[strand * count + i].xyz = previous;
    }
}
