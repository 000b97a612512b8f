layout(local_size_x = 32) in;

void put64(uint64_t x) { put(unpack32(x)); }

void main() {
  uvec4 v = integers[self];
  uint8_t a8 = uint8_t(v.x), b8 = uint8_t(v.y);
  put(uint(a8 + b8)); put(uint(a8 * b8)); put(int(int8_t(a8) >> int8_t(v.z & 7))); put(int8_t(a8) < int8_t(b8));
  uint16_t a16 = uint16_t(v.x), b16 = uint16_t(v.y);
  put(uint(a16 - b16)); put(uint(a16 * b16)); put(int(int16_t(a16))); put(int(abs(int16_t(b16))));
  if (b16 != uint16_t(0)) put(uint(a16 / b16));
  put(pack32(unpack8(v.x).wzyx)); put(pack32(u16vec2(a16, b16)));

  uint64_t a = pack64(v.xy), b = pack64(v.zw);
  put64(a + b); put64(a * b); put64(a << (v.z & 63)); put64(uint64_t(int64_t(a) >> (v.z & 63)));
  put64(uint64_t(int64_t(int(v.x)))); put(a < b); put(int64_t(a) < int64_t(b));
  if (b != 0) { put64(a / b); put64(a % b); }

  // Quarters up to 16, which every float type holds and multiplies exactly.
  vec2 q = vec2(v.xy & 31u) / 4 + vec2(1, 0.25);
  float16_t g = float16_t(q.x), h = float16_t(q.y);
  put(float(g + h)); put(float(g * h)); put(g < h); put(uint(float16BitsToUint16(-g))); put(int(g));
  precise double product = double(floats[self][0].x) * double(floats[self][0].y) + double(v.x);
  put(unpackDouble2x32(product)); put(float(product));
}
