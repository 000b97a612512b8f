layout(location = 0) in DATA data;
in PLACED placed;
in float gl_ClipDistance[CLIPS];
in float gl_CullDistance[2];
layout(location = 0) out vec4 color;

void main() {
  color = vec4(data.tint.rgb, 1);
  color.rg += data.turn * data.pair[data.code] + data.nested.first * placed.low;
  color.b += data.nested.second + dot(placed.high, vec2(1, 3));
  color.a += gl_ClipDistance[data.code] + 2.0 * gl_ClipDistance[CLIPS - 1] + 4.0 * gl_CullDistance[data.code] + 8.0 * gl_CullDistance[0];
}
