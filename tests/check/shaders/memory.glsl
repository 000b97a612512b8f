layout(local_size_x = 32) in;

struct Item {
  uint8_t tag;
  uint16_t count;
  vec3 position;
  uint links[3];
};
layout(binding = 3, std430) buffer Mixed {
  layout(row_major) mat3x2 by_rows[32];
  mat3x2 by_columns[32];
  uint counters[8];
  Item items[];
};
shared uint neighbours[32];
shared uint sum;

void main() {
  uvec4 v = integers[self];
  put(by_rows[self][v.x % 3]); put(by_columns[self][v.x % 3]); put(by_rows[self][2][v.y % 2]);
  mat3x2 kept = by_rows[self];
  by_rows[self] = by_columns[self];
  by_columns[self] = kept;

  Item local[2] = Item[](items[self], items[self + 32]);
  local[v.y % 2].links[v.z % 3] = v.w;
  local[v.z % 2].position[v.x % 3] = 5;
  local[0].tag += uint8_t(local[1].count);
  items[self] = local[v.w % 2];

  if (self == 0) sum = 0;
  neighbours[self] = v.x;
  barrier();
  put(neighbours[(self + 13) % 32]);
  atomicAdd(sum, v.y);
  barrier();
  put(sum);
  atomicAdd(counters[0], v.x); atomicMin(counters[1], v.x); atomicMax(counters[2], v.x);
  atomicAnd(counters[3], v.x | v.y); atomicOr(counters[4], v.x & v.y); atomicXor(counters[5], v.x);
  if (self == 7) { atomicExchange(counters[6], v.x); atomicCompSwap(counters[7], v.y & 1, 42); }
}
