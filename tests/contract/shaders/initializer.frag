#version 450
// glslang runs the initializers of globals at the very start of main, before it names main to the debugger.
layout(location = 0) in float level;
layout(location = 0) out float color;

float shade(float x) {
  if (x < 0.0) return 0.0;
  return sqrt(x);
}

float shaded = shade(level);

void main() { color = shaded; }
