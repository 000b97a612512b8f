#version 450

layout(location = 0) in float given;
layout(location = 0) out float result;

void main() {
  float power = 1.0;
  for (int i = 0; i < 100; ++i) power *= given;
  result = power;
}
