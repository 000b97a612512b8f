// For OpenGL: structs that mix samplers and data, a uniform outside any block, and one binding for two kinds.
layout(binding = 0) buffer Results { float at[]; } results;

#ifdef TWIN
layout(binding = 1) uniform sampler2D maps[6];
layout(binding = 2) uniform sampler2D cookies[2];
layout(binding = 3) buffer Weights { float weights[4]; };
layout(binding = 4) uniform sampler2D sky;
layout(binding = 5) buffer Gain { float gain; };

float shade_flat(int light, int map) {
  return SAMPLE(maps[light * 3 + map]) + SAMPLE(cookies[light]) * weights[light * 2 + map % 2];
}
#define SHADE(light, map) shade_flat(light, map)
#define COOKIE(light) cookies[light]
#else
struct Shadow { sampler2D maps[3]; };
struct Light { Shadow shadow; float weights[2]; sampler2D cookie; };
layout(location = 0) uniform Light lights[2];
layout(binding = 0) uniform sampler2D sky;
layout(location = 20) uniform float gain;

float look_up(Shadow shadow, int map) { return SAMPLE(shadow.maps[map]); }
float shade(Light light, int map) { return look_up(light.shadow, map) + SAMPLE(light.cookie) * light.weights[map % 2]; }
#define SHADE(light, map) shade(lights[light], map)
#define COOKIE(light) lights[light].cookie
#endif

float fetch(sampler2D image) { return texelFetch(image, ivec2(0), 0).x; }

void main() {
  for (int i = 0; i < 6; ++i) results.at[i] = SHADE(HIDE(i / 3), HIDE(i % 3));
  results.at[6] = SHADE(1, 2);
  results.at[7] = fetch(COOKIE(HIDE(1))) + gain * SAMPLE(sky);
}
