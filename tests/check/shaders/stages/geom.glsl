layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in DATA data_in[];
in PLACED placed_in[];
in VERTEX gl_in[];
layout(location = 0) out DATA data;
out PLACED placed;
out VERTEX;

void emit(int vertex) {
  PASS_ON(data, data_in[vertex]);
  placed.high = placed_in[vertex].high;
  placed.low = placed_in[vertex].low;
  gl_Position = gl_in[vertex].gl_Position;
  gl_ClipDistance = gl_in[vertex].gl_ClipDistance;
  gl_ClipDistance[1] += 0.1;
  gl_CullDistance = gl_in[vertex].gl_CullDistance;
  EmitVertex();
}

void main() {
  emit(0);
  for (int vertex = 1; vertex < 3; ++vertex) emit(vertex);
}
