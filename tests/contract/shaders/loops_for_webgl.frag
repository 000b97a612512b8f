#version 450

layout(location = 0) in vec4 given;
layout(location = 0) out vec4 result;

void main() {
  vec4 sum = vec4(0.0);
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 8; j++) {
      if (sum.x > given.y) break;
      if (sum.y < given.z) continue;
      sum += given * float(i * j);
    }
  }
  for (int k = 3; k > 0; k--) sum.w *= float(k) + given.x;
  result = sum;
}
