#version 450
layout(binding = 0) uniform Bones { vec4 bones[16]; };
layout(binding = 1) buffer Data { uint bone; vec4 last[16]; };
void main() { vec4 pose[16] = bones; vec4 old[16] = last; last[0] = pose[bone]; last[1] = old[bone]; }
