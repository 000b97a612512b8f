#version 450
// One shader for many materials: each pipeline says which features it has.

layout(constant_id = 0) const bool HAS_TEXTURE = true;
layout(constant_id = 1) const int LIGHT_COUNT = 4;
layout(constant_id = 2) const uint TONE_MAP = 0;
layout(constant_id = 3) const float FOG_DENSITY = 0.0;

struct Light {
  vec4 direction;
  vec4 color;
};

layout(set = 0, binding = 0) uniform Lights { Light lights[16]; };
layout(set = 0, binding = 1) uniform sampler2D albedo;

layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 2) in float depth;
layout(location = 0) out vec4 result;

vec3 tone_map(vec3 color) {
  switch (TONE_MAP) {
    case 1: return color / (color + 1.0);
    case 2: return sqrt(abs(color));
    default: return color;
  }
}

void main() {
  vec3 light = vec3(0.1);
  for (int i = 0; i < LIGHT_COUNT; ++i) light += lights[i].color.rgb * max(dot(normal, lights[i].direction.xyz), 0.0);
  vec3 color = HAS_TEXTURE ? texture(albedo, uv).rgb * light : light;
  if (FOG_DENSITY > 0.0) color = mix(vec3(0.5), color, exp(-FOG_DENSITY * abs(depth)));
  result = vec4(tone_map(color), 1.0);
}
