// A forward renderer's material: metallic-roughness shading with normal mapping, a shadowed sun, point and spot lights,
// an environment map, fog and tone mapping. It is written for reading, as real shaders are: small functions, structs
// passed by value, early returns, and features that a constant switches off.
#version 450

const float PI = 3.14159265;
const int MAX_LIGHTS = 16;
const int SHADOW_RADIUS = 1;

const bool USE_NORMAL_MAP = true;
const bool USE_CLEARCOAT = false;
const bool USE_FOG = true;

const int TONE_MAP_NONE = 0;
const int TONE_MAP_REINHARD = 1;
const int TONE_MAP_EXPONENTIAL = 2;
const int TONE_MAP = TONE_MAP_REINHARD;

layout(constant_id = 0) const bool ALPHA_TEST = true;

struct Light {
  vec3 position;
  float range;
  vec3 color;
  float cos_outer;  // -1 for a point light
  vec3 direction;
  float cos_inner;
};

layout(set = 0, binding = 0) uniform Frame {
  mat4 world_to_shadow;
  vec3 eye;
  float exposure;
  vec3 sun_direction;
  float fog_density;
  vec3 sun_color;
  int light_count;
  vec3 fog_color;
  float environment_levels;
  Light lights[MAX_LIGHTS];
} frame;
layout(set = 0, binding = 1) uniform sampler2DShadow shadow_map;
layout(set = 0, binding = 2) uniform samplerCube environment_map;

layout(set = 1, binding = 0) uniform Material {
  vec4 base_color;
  vec3 emission;
  float alpha_cutoff;
  float metallic;
  float roughness;
  float clearcoat;
  float normal_scale;
} material;
layout(set = 1, binding = 1) uniform sampler2D color_map;
layout(set = 1, binding = 2) uniform sampler2D normal_map;
layout(set = 1, binding = 3) uniform sampler2D occlusion_roughness_metal_map;
layout(set = 1, binding = 4) uniform sampler2D clearcoat_map;

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_tangent;
layout(location = 3) in vec2 in_uv;

layout(location = 0) out vec4 out_color;

struct Surface {
  vec3 normal;
  vec3 to_eye;
  vec3 diffuse;
  vec3 reflectance;
  float roughness;
  float occlusion;
  float clearcoat;
  float alpha;
};

struct Radiance {
  vec3 diffuse;
  vec3 specular;
};

Radiance total = Radiance(vec3(0.0), vec3(0.0));

float saturate(float x) { return clamp(x, 0.0, 1.0); }
float square(float x) { return x * x; }

vec3 fresnel(vec3 reflectance, float cosine) {
  float grazing = 1.0 - cosine;
  return mix(reflectance, vec3(1.0), square(square(grazing)) * grazing);
}

float ggx_distribution(float roughness, float n_dot_h) {
  float a2 = square(square(roughness));
  return a2 / (PI * square(square(n_dot_h) * (a2 - 1.0) + 1.0));
}

float smith_visibility(float roughness, float n_dot_l, float n_dot_v) {
  float a2 = square(square(roughness));
  float view = n_dot_l * sqrt(a2 + (1.0 - a2) * square(n_dot_v));
  float light = n_dot_v * sqrt(a2 + (1.0 - a2) * square(n_dot_l));
  return 0.5 / max(view + light, 1e-5);
}

vec3 specular_lobe(Surface surface, vec3 to_light, vec3 reflectance, float roughness) {
  vec3 halfway = normalize(to_light + surface.to_eye);
  float n_dot_l = saturate(dot(surface.normal, to_light));
  float n_dot_v = saturate(dot(surface.normal, surface.to_eye));
  return fresnel(reflectance, saturate(dot(surface.to_eye, halfway))) *
         ggx_distribution(roughness, saturate(dot(surface.normal, halfway))) *
         smith_visibility(roughness, n_dot_l, n_dot_v);
}

void add_direct_light(Surface surface, vec3 to_light, vec3 color) {
  float n_dot_l = saturate(dot(surface.normal, to_light));
  if (n_dot_l == 0.0) return;
  vec3 irradiance = color * n_dot_l;
  total.diffuse += irradiance * surface.diffuse / PI;
  total.specular += irradiance * specular_lobe(surface, to_light, surface.reflectance, surface.roughness);
  if (USE_CLEARCOAT) {
    total.specular += irradiance * surface.clearcoat * specular_lobe(surface, to_light, vec3(0.04), 0.1);
  }
}

void add_environment(Surface surface) {
  float n_dot_v = saturate(dot(surface.normal, surface.to_eye));
  vec3 mirrored = reflect(-surface.to_eye, surface.normal);
  vec3 blurred = textureLod(environment_map, surface.normal, frame.environment_levels).rgb;
  vec3 glossy = textureLod(environment_map, mirrored, surface.roughness * frame.environment_levels).rgb;
  total.diffuse += blurred * surface.diffuse * surface.occlusion;
  total.specular += glossy * fresnel(surface.reflectance, n_dot_v) * surface.occlusion;
}

bool reaches(Light light, out vec3 to_light, out float attenuation) {
  vec3 offset = light.position - in_position;
  float distance_squared = dot(offset, offset);
  to_light = normalize(offset);
  attenuation = 0.0;
  if (distance_squared > square(light.range)) return false;

  attenuation = square(saturate(1.0 - square(distance_squared / square(light.range)))) / max(distance_squared, 0.01);
  if (light.cos_outer > -1.0) {
    attenuation *= smoothstep(light.cos_outer, light.cos_inner, dot(-to_light, light.direction));
  }
  return attenuation > 0.0;
}

float sun_visibility() {
  vec4 projected = frame.world_to_shadow * vec4(in_position, 1.0);
  vec3 place = projected.xyz / projected.w;
  if (place.z > 1.0) return 1.0;

  vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
  float lit = 0.0;
  for (int y = -SHADOW_RADIUS; y <= SHADOW_RADIUS; ++y) {
    for (int x = -SHADOW_RADIUS; x <= SHADOW_RADIUS; ++x) {
      lit += textureLod(shadow_map, vec3(place.xy + vec2(x, y) * texel, place.z), 0.0);
    }
  }
  return lit / square(float(2 * SHADOW_RADIUS + 1));
}

vec3 shading_normal() {
  vec3 normal = normalize(gl_FrontFacing ? in_normal : -in_normal);
  if (!USE_NORMAL_MAP) return normal;
  vec3 tangent = normalize(in_tangent.xyz - normal * dot(normal, in_tangent.xyz));
  vec3 bump = texture(normal_map, in_uv).xyz * 2.0 - 1.0;
  bump.xy *= material.normal_scale;
  return normalize(mat3(tangent, cross(normal, tangent) * in_tangent.w, normal) * bump);
}

Surface read_surface() {
  vec4 color = material.base_color * texture(color_map, in_uv);
  vec3 channels = texture(occlusion_roughness_metal_map, in_uv).rgb;
  float metallic = saturate(material.metallic * channels.b);

  Surface surface;
  surface.normal = shading_normal();
  surface.to_eye = normalize(frame.eye - in_position);
  surface.diffuse = color.rgb * (1.0 - metallic);
  surface.reflectance = mix(vec3(0.04), color.rgb, metallic);
  surface.roughness = clamp(material.roughness * channels.g, 0.05, 1.0);
  surface.occlusion = channels.r;
  surface.clearcoat = material.clearcoat * texture(clearcoat_map, in_uv).r;
  surface.alpha = color.a;
  return surface;
}

void test_alpha(float alpha) {
  if (ALPHA_TEST && alpha < material.alpha_cutoff) discard;
}

vec3 apply_fog(vec3 color) {
  if (!USE_FOG) return color;
  return mix(frame.fog_color, color, exp(-square(frame.fog_density * length(frame.eye - in_position))));
}

vec3 tone_map(vec3 color, int curve) {
  switch (curve) {
    case TONE_MAP_REINHARD: return color / (1.0 + dot(color, vec3(0.2126, 0.7152, 0.0722)));
    case TONE_MAP_EXPONENTIAL: return 1.0 - exp(-color);
    default: return color;
  }
}

void main() {
  Surface surface = read_surface();
  test_alpha(surface.alpha);

  add_direct_light(surface, -frame.sun_direction, frame.sun_color * sun_visibility());
  for (int i = 0; i < min(frame.light_count, MAX_LIGHTS); ++i) {
    vec3 to_light;
    float attenuation;
    if (!reaches(frame.lights[i], to_light, attenuation)) continue;
    add_direct_light(surface, to_light, frame.lights[i].color * attenuation);
  }
  add_environment(surface);

  vec3 color = apply_fog(total.diffuse + total.specular + material.emission);
  out_color = vec4(tone_map(color * frame.exposure, TONE_MAP), surface.alpha);
}
