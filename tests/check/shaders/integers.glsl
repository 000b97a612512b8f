layout(local_size_x = 32) in;

void main() {
  uint a = integers[self].x, b = integers[self].y, c = integers[self].z, high, low;
  int x = int(a), y = int(b);
  put(a + b); put(a - b); put(a * b); put(-x); put(~a); put(a & b); put(a | b); put(a ^ b);
  if (b != 0) { put(a / b); put(a % b); }
  if (y != 0 && y != -1) put(x / y);
  if (x >= 0 && y > 0) put(x % y);
  put(a << (b & 31)); put(a >> (b & 31)); put(x >> (b & 31));
  put(a < b); put(a <= b); put(a > b); put(a >= b); put(a == b); put(a != b);
  put(x < y); put(x <= y); put(x > y); put(x >= y);
  put(min(a, b)); put(max(a, b)); put(min(x, y)); put(max(x, y)); put(abs(x)); put(sign(x));
  put(clamp(c, min(a, b), max(a, b))); put(clamp(int(c), min(x, y), max(x, y)));
  put(bitCount(a)); put(bitfieldReverse(a)); put(findLSB(a)); put(findMSB(a)); put(findMSB(x));

  int offset = int(b & 15), count = int(c & 15) + 1;
  put(bitfieldExtract(a, offset, count)); put(bitfieldExtract(x, offset, count));
  put(bitfieldInsert(a, integers[self].w, offset, count));

  put(uaddCarry(a, b, high)); put(high);
  put(usubBorrow(a, b, high)); put(high);
  umulExtended(a, b, high, low); put(high); put(low);
  int signed_high, signed_low;
  imulExtended(x, y, signed_high, signed_low); put(signed_high); put(signed_low);

  bvec4 odd = equal(integers[self] & 1u, uvec4(1));
  put(any(odd)); put(all(odd)); put(odd.x != odd.y); put(odd.x == odd.z); put(not(odd).w);
  put(mix(integers[self], integers[self].wzyx, odd).yw);
}
