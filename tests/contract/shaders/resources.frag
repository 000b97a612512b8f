// Each kind of resource, once used and once not.
#version 450

layout(constant_id = 0) const float used_constant = 2.0;
layout(constant_id = 1) const float unused_constant = 3.0;

layout(set = 0, binding = 0) uniform Material {
  float unused_member;
  float used_member;
} used_block;
layout(set = 0, binding = 1) uniform Spare { float spare; } unused_block;
layout(set = 0, binding = 2) uniform sampler2D unused_texture;
layout(set = 0, binding = 3) uniform sampler2D texture_of_dead_code;
layout(push_constant) uniform Push { float pushed; } unused_push_constants;

layout(location = 0) in float used_input;
layout(location = 1) in float unused_input;
layout(location = 0) out float used_output;
layout(location = 1) out float unused_output;

float scale(float factor) { return factor * used_constant; }

void main() {
  float dead_local = texture(texture_of_dead_code, vec2(0)).x;
  used_output = scale(used_input) + used_block.used_member;
}
