layout(triangles) in;
layout(location = 0) in DATA data_in[];
in PLACED placed_in[];
in VERTEX gl_in[];
layout(location = 10) patch in Shared { float gain; vec2 shift; } whole;
layout(location = 0) out DATA data;
out PLACED placed;
out VERTEX;

#define BLEND(array, part) (gl_TessCoord.x * array[0].part + gl_TessCoord.y * array[1].part + gl_TessCoord.z * array[2].part)

void main() {
  PASS_ON(data, data_in[gl_TessCoord.x > 0.4 ? 0 : 2]);
  data.tint = BLEND(data_in, tint) + vec4(whole.shift, whole.gain, 0);
  placed.high = BLEND(placed_in, high);
  placed.low = BLEND(placed_in, low);
  gl_Position = BLEND(gl_in, gl_Position);
  for (int i = 0; i < CLIPS; ++i) gl_ClipDistance[i] = BLEND(gl_in, gl_ClipDistance[i]);
  gl_CullDistance[0] = BLEND(gl_in, gl_CullDistance[0]);
  gl_CullDistance[1] = BLEND(gl_in, gl_CullDistance[1]);
}
