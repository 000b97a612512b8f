// Comes before each of the other shaders. `put` appends to the invocation's own row of results.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_quad : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
#extension GL_KHR_shader_subgroup_shuffle_relative : enable
#extension GL_KHR_shader_subgroup_vote : enable

layout(binding = 0) readonly buffer Inputs {
  uvec4 integers[32];
  vec4 floats[32][4];
};
layout(binding = 1) buffer IntegerResults { uint integer_results[32][256]; };
layout(binding = 2) buffer FloatResults { float float_results[32][256]; };

#define self gl_LocalInvocationIndex
uint integer_count = 0, float_count = 0;

void put(uint x) { integer_results[self][integer_count++] = x; }
void put(int x) { put(uint(x)); }
void put(bool x) { put(x ? 1u : 0u); }
void put(uvec2 x) { put(x.x); put(x.y); }
void put(float x) { float_results[self][float_count++] = x; }
void put(vec2 x) { put(x.x); put(x.y); }
void put(vec3 x) { put(x.xy); put(x.z); }
void put(vec4 x) { put(x.xyz); put(x.w); }
