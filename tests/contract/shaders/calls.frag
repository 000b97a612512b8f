// Each line has an opcode of its own, by which the tests find it. They rely on the line numbers.
#version 450

layout(binding = 0) uniform sampler2D unused_texture;
layout(location = 0) in float given;
layout(location = 0) out float result;

float inner(float x) {
  return x * given;  // 9
}

float outer(float y) {
  float z = inner(y);  // 13
  return given / z;    // 14
}

void main() {
  float first = outer(given);   // 18
  float second = inner(first);  // 19
  result = first - second;      // 20
}
