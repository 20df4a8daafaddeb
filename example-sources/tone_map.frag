#version 460
// The last pass of a frame: bloom, exposure, a choice of tone curve, a vignette and sRGB encoding.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform texture2D scene;
layout(binding = 1) uniform texture2D bloom;
layout(binding = 2) uniform sampler bilinear;
layout(push_constant) uniform Settings { float exposure, bloom_share, white, vignette; uint curve; };

vec3 compress(vec3 light) {
    switch (curve) {
    case 0: return light * (1.0 + light / (white * white)) / (1.0 + light);
    case 1: return 1.0 - exp(-light);
    default: return light;
    }
}

float encode(float value) {
    if (value <= 0.0031308) return 12.92 * value;
    return 1.055 * pow(value, 1.0 / 2.4) - 0.055;
}

void main() {
    vec3 light = mix(texture(sampler2D(scene, bilinear), uv).rgb, texture(sampler2D(bloom, bilinear), uv).rgb, bloom_share);
    vec2 from_centre = uv - 0.5;
    light *= exp2(exposure) * (1.0 - vignette * dot(from_centre, from_centre));
    vec3 mapped = clamp(compress(light), 0.0, 1.0);
    colour = vec4(encode(mapped.r), encode(mapped.g), encode(mapped.b), 1.0);
}
