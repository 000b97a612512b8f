layout(vertices = 3) out;
layout(location = 0) in DATA data_in[];
in PLACED placed_in[];
in VERTEX gl_in[];
layout(location = 0) out DATA data[];
out PLACED placed[];
out VERTEX gl_out[];
layout(location = 10) patch out Shared { float gain; vec2 shift; } whole;

void main() {
  PASS_ON(data[gl_InvocationID], data_in[gl_InvocationID]);
  placed[gl_InvocationID].high = placed_in[gl_InvocationID].high;
  placed[gl_InvocationID].low = placed_in[gl_InvocationID].low;
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
  for (int i = 0; i < CLIPS; ++i) gl_out[gl_InvocationID].gl_ClipDistance[i] = gl_in[gl_InvocationID].gl_ClipDistance[i] + 0.05;
  gl_out[gl_InvocationID].gl_CullDistance[0] = gl_in[gl_InvocationID].gl_CullDistance[0];
  gl_out[gl_InvocationID].gl_CullDistance[1] = gl_in[gl_InvocationID].gl_CullDistance[1];
  barrier();
  if (gl_InvocationID != 0) return;
  // What other invocations wrote.
  whole.gain = 0.1 * gl_out[1].gl_ClipDistance[2] + 0.2 * data[2].tint.y;
  whole.shift = vec2(0.1, 0.3);
  gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = gl_TessLevelInner[0] = 2.0;
}
