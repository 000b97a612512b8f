layout(local_size_x = 32) in;

void main() {
  vec4 v = floats[self][0];
  float a = v.x, b = v.y;
  precise vec4 results = vec4(a + b, a - b, a * b, a * b + v.z);
  put(results); put(-a); put(abs(a)); put(sign(a)); put(step(a, b));
  put(floor(a)); put(ceil(a)); put(trunc(a)); put(roundEven(a)); put(round(a * 0.9));
  put(min(a, b)); put(max(a, b)); put(clamp(v.z, min(a, b), max(a, b)));
  put(a < b); put(a <= b); put(a > b); put(a >= b); put(a == b); put(a != b); put(isnan(a)); put(isinf(a));
  put(int(a * 8)); put(uint(abs(a) * 8)); put(float(integers[self].x)); put(float(int(integers[self].x)));

  float whole;
  int exponent;
  put(modf(a, whole)); put(whole);
  put(frexp(a, exponent)); put(exponent); put(ldexp(a, int(integers[self].y & 15) - 8));

  // Sixteenths, which are exact as halves. A tie in the other formats is left open, and so is not compared.
  vec4 grid = floor(v * 16) / 16;
  put(packHalf2x16(grid.xy + 0.5)); put(unpackHalf2x16(integers[self].x & 0xB7FFB7FFu | 0x04000400u));
  put(packUnorm4x8(grid)); put(packSnorm4x8(grid)); put(packUnorm2x16(grid.xy)); put(packSnorm2x16(grid.zw));
  put(fract(grid.x)); put(mod(grid.x, 0.5)); put(mod(grid.y, -2.0));
}
