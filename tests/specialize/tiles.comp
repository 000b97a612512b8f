#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 1;
layout(constant_id = 1) const int ROWS = 2;
layout(constant_id = 2) const int16_t BIAS = 0s;
layout(constant_id = 3) const uint64_t MASK = 1ul;
layout(constant_id = 4) const int LAST = 1;

layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[ROWS * 4];

void main() {
  uint me = gl_LocalInvocationIndex;
  if (ROWS != -1) {
    if (me == 0) {
      for (int i = 0; i < ROWS * 4; ++i) tile[i] = data[64 + i];
    }
    barrier();
    if (data[me] == 12345) data[me] = tile[LAST];
    data[me] += tile[data[me] % 4];
  }
  switch (uint(MASK >> 32)) {
    case 1:
      if (data[me] > 1000000000u) break;
      data[me] *= THREADS;
    case 2: data[me] += uint(int(BIAS)); break;
    default: data[me] ^= gl_WorkGroupSize.x;
  }
}
