#pragma once

#if BONES
layout(location = 3) in uvec4 joints;
layout(location = 4) in vec4 weights;
layout(set = 1, binding = 2) readonly buffer Skeleton { mat4 bones[]; };
#endif

vec4 skinned(vec4 vector) {
#if BONES
    vec4 sum = vec4(0.0);
    for (int bone = 0; bone < BONES; ++bone) sum += weights[bone] * (bones[joints[bone]] * vector);
    return sum;
#else
    return vector;
#endif
}
