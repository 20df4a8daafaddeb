#version 460
// Metallic-roughness shading with normal mapping, alpha testing, punctual lights and a filtered shadow.
#extension GL_EXT_nonuniform_qualifier : require
layout(constant_id = 0) const bool ALPHA_TEST = true;

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec4 world_tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) flat in uint material_index;
layout(location = 0) out vec4 colour;

struct Material { vec4 tint; uint albedo_map, normal_map; float metallic, roughness; };
struct Light { vec3 position; float range; vec3 direction; float cone; vec3 radiance; uint kind; };
struct Surface { vec3 albedo, normal, view; float metallic, roughness; };

layout(set = 0, binding = 0) uniform Frame { mat4 sun_projection; vec3 eye; uint light_count; vec3 ambient; };
layout(set = 0, binding = 1) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 2) uniform sampler2DShadow sun_shadow;
layout(set = 1, binding = 0) readonly buffer Materials { Material materials[]; };
layout(set = 1, binding = 1) uniform sampler2D maps[];

const float PI = 3.14159265;
const uint SUN = 0, POINT = 1, SPOT = 2;

vec3 reflectance(Surface surface, vec3 to_light) {
    float lit = dot(surface.normal, to_light);
    if (lit <= 0.0) return vec3(0.0);
    vec3 halfway = normalize(surface.view + to_light);
    float seen = max(dot(surface.normal, surface.view), 1e-4);
    float facing = max(dot(surface.normal, halfway), 0.0);
    float alpha = surface.roughness * surface.roughness;
    float spread = facing * facing * (alpha * alpha - 1.0) + 1.0;
    float distribution = alpha * alpha / (PI * spread * spread);
    float visibility = 0.5 / mix(2.0 * lit * seen, lit + seen, alpha);
    vec3 base = mix(vec3(0.04), surface.albedo, surface.metallic);
    vec3 fresnel = base + (1.0 - base) * pow(1.0 - max(dot(halfway, surface.view), 0.0), 5.0);
    vec3 diffuse = (1.0 - fresnel) * (1.0 - surface.metallic) * surface.albedo / PI;
    return (diffuse + fresnel * distribution * visibility) * lit;
}

float sunlight() {
    vec3 point = (sun_projection * vec4(world_position, 1.0)).xyz;
    if (any(greaterThan(abs(point.xy), vec2(1.0)))) return 1.0;
    vec2 texel = 1.0 / vec2(textureSize(sun_shadow, 0));
    float sum = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            sum += textureLod(sun_shadow, vec3(point.xy * 0.5 + 0.5 + vec2(x, y) * texel, point.z), 0.0);
        }
    }
    return sum / 9.0;
}

float incoming(Light light, out vec3 to_light) {
    vec3 offset = light.position - world_position;
    to_light = normalize(offset);
    float strength = 1.0;
    switch (light.kind) {
    case SUN:
        to_light = -light.direction;
        return sunlight();
    case SPOT:
        strength = smoothstep(light.cone, 1.0, dot(-to_light, light.direction));
    case POINT:
        strength *= clamp(1.0 - length(offset) / light.range, 0.0, 1.0) / max(dot(offset, offset), 0.01);
    }
    return strength;
}

void main() {
    Material material = materials[material_index];
    vec4 albedo = material.tint * texture(maps[nonuniformEXT(material.albedo_map)], uv);
    vec3 bump = texture(maps[nonuniformEXT(material.normal_map)], uv).xyz * 2.0 - 1.0;
    if (ALPHA_TEST && albedo.a < 0.5) discard;

    mat3 frame = mat3(world_tangent.xyz, cross(world_normal, world_tangent.xyz) * world_tangent.w, world_normal);
    vec3 normal = normalize(frame * bump) * (gl_FrontFacing ? 1.0 : -1.0);
    Surface surface = Surface(albedo.rgb, normal, normalize(eye - world_position), material.metallic, material.roughness);
    vec3 total = ambient * albedo.rgb;
    for (uint i = 0; i < light_count; i++) {
        vec3 to_light;
        float strength = incoming(lights[i], to_light);
        if (strength > 0.0) total += strength * lights[i].radiance * reflectance(surface, to_light);
    }
    colour = vec4(total, albedo.a);
}
