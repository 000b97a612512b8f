layout(local_size_x = 32) in;

vec4 column(int i) { return clamp(floats[self][i], -1, 1); }

void main() {
  vec3 a = column(0).xyz, b = column(1).xyz, normal = normalize(column(2).xyz + 2);
  put(dot(a, b)); put(cross(a, b)); put(length(a)); put(distance(a, b)); put(normal);
  put(reflect(a, normal)); put(faceforward(a, b + 0.013, normal));
  put(refract(normalize(a + 2), normal, 0.75)); put(refract(vec3(1, 0, 0), vec3(0, 1, 0), 2 + abs(a.x)));

  // The diagonal dominates, so the inverses are well-conditioned.
  mat4 m = mat4(column(0), column(1), column(2), column(3)) + mat4(6);
  mat2x3 tall = mat2x3(a, b);
  mat4x2 wide = mat4x2(m);
  put(m * column(3)); put(column(3) * m); put(tall * a.xy); put(b * tall); put((tall * 0.5)[1]);
  mat4x3 product = tall * wide;
  mat3x2 outer = outerProduct(a.xy, b), flipped = transpose(tall);
  for (int i = 0; i < 3; ++i) { put(product[i + 1]); put(outer[i]); put(flipped[i]); put(inverse(mat3(m))[i]); }
  for (int i = 0; i < 4; ++i) put(inverse(m)[i]);
  put(inverse(mat2(m))[1]); put(determinant(m)); put(determinant(mat3(m))); put(determinant(mat2(m)));
}
