layout(local_size_x = 4, local_size_y = 4, local_size_z = 2) in;

uint first_divisor(uint n) {
  for (uint d = 2; d < 8; ++d) {
    if (n % d == 0) return d;
  }
  return 1;
}

void exchange(inout uint a, inout uint b) {
  if (a == b) return;
  uint old = a;
  a = b;
  b = old;
}

uint classify(uint n) {
  uint marks = 0;
  switch (int(n % 7) - 1) {
    case -1: marks |= 1;
    case 1: marks |= 2; break;
    case 2:
    case 3: if (n > 9) return 99; marks |= 4;
    default: marks |= 8;
    case 5: marks |= 16;
  }
  return marks;
}

void main() {
  uvec4 v = integers[self];
  put(gl_LocalInvocationID.xy); put(gl_LocalInvocationID.z);
  put(first_divisor(v.x)); put(classify(v.y));

  uint total = 0;
  for (uint i = 0; i < v.z % 6; ++i) {
    if ((v.w >> i & 1) == 0) continue;
    uint j = 0;
    do {
      total = total * 31 + classify(i + j) + v.x;
      if (total % 5 == 0) break;
      exchange(v.x, v.y);
    } while (++j < i && first_divisor(total) != 3);
  }
  put(total); put(v.xy);
  if (total % 2 == 1) return;
  put(v.z > 2 && ++total > 1 || total-- == 0); put(total);
}
