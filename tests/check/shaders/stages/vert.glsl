layout(location = 0) out DATA data;
out PLACED placed;
out VERTEX;
invariant gl_Position;

void set_distances(vec2 at) {
  for (int i = 0; i < CLIPS; ++i) gl_ClipDistance[i] = LIFT + 0.6 + at.x * cos(float(2 * i)) + at.y * sin(float(2 * i));
}

// Two triangles, of which the second is culled.
void main() {
  int corner = gl_VertexIndex % 3;
  vec2 at = vec2(corner == 1 ? 0.9 : -0.9, corner == 2 ? 0.9 : -0.9) * (gl_VertexIndex < 3 ? 1.0 : -1.0);
  gl_Position = vec4(at, 0, 1);
  data.tint = vec4(at * 0.5 + 0.5, 0.25, 1);
  data.code = gl_VertexIndex < 3 ? 1 : 0;
  data.pair[corner & 1] = at;
  data.pair[1 - (corner & 1)] = at.yx * 0.5;
  data.turn = mat2(at, at.y * 0.3, 0.7);
  data.nested = Nested(at * at.x, at.y + 2.0);
  placed.high = at.yx + 1.0;
  placed.low = float(corner);
  set_distances(at);
  gl_CullDistance = float[](LIFT + 1.5 + at.x, LIFT + 0.5);
  if (gl_VertexIndex < 3) return;
  gl_CullDistance[1] = LIFT - 0.25 * gl_CullDistance[0] / (LIFT + 1.0);
}
