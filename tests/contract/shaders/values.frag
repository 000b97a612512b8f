#version 450
// Each operation occurs once, so that its opcode names its result.
layout(location = 0) in vec4 color;
layout(location = 1) flat in int count;
layout(location = 0) out vec4 result;

struct Light { float power; vec2 place; };
float gain;

void twice(inout float changed) { changed = exp(changed); }
float scaled(const float by_value) { return by_value * gain; }

float look_up(int i) {
  float table[3] = float[](0.25, 1.5, 7.0);
  return table[i];
}

void main() {
  gain = sqrt(color.x);
  float unused = tan(color.y);

  float sum = 0.5;
  for (int i = 0; i < count; ++i) sum = sin(sum);

  Light light;
  light.power = cos(color.z);
  light.place.y = log(color.w);

  vec2 pair = vec2(floor(color.x), ceil(color.y));

  float argument = fract(color.z);
  twice(argument);

  float outdated = round(color.x);
  result.x = sinh(outdated);
  if (count > 3) outdated = trunc(color.y);

  result.y = scaled(sum) + light.power + light.place.y;
  result.z = pair.x / pair.y - argument;
  result.w = look_up(count);
}
