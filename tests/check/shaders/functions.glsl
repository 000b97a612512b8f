layout(local_size_x = 32) in;

void main() {
  vec4 v = clamp(floats[self][0], -3, 3);
  float a = v.x, b = v.y, positive = abs(a) + 0.125, unit = a / 3.5;
  put(sin(a)); put(cos(a)); put(tan(unit)); put(asin(unit)); put(acos(unit)); put(atan(a));
  put(atan(positive, b)); put(atan(-positive, b)); put(radians(a)); put(degrees(a));
  put(sinh(a)); put(cosh(a)); put(tanh(a)); put(asinh(a)); put(acosh(positive + 1)); put(atanh(unit));
  put(exp(a)); put(exp2(a)); put(log(positive)); put(log2(positive)); put(pow(positive, b));
  put(sqrt(positive)); put(inversesqrt(positive)); put(b / positive);
  put(fma(a, b, v.z)); put(mix(a, b, v.z)); put(smoothstep(a, a + positive, b));

  uint bits = integers[self].x;
  put(unpackUnorm4x8(bits)); put(unpackSnorm4x8(bits)); put(unpackUnorm2x16(bits)); put(unpackSnorm2x16(bits));
}
