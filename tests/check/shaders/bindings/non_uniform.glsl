// Each invocation picks descriptors of its own.
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Results { float at[]; } results;
layout(binding = 1, r32f) uniform image2D bias;

#ifdef TWIN
layout(binding = 2, r32f) uniform image2D grid[8];
layout(binding = 3) uniform sampler2D maps[8];
#define AT(array, row, column) array[nonuniformEXT((row) * 4 + (column))]
#else
layout(binding = 2, r32f) uniform image2D grid[2][4];
layout(binding = 3) uniform sampler2D maps[2][4];
#define AT(array, row, column) array[nonuniformEXT(row)][nonuniformEXT(column)]
#endif

void main() {
  uint own = gl_LocalInvocationIndex;
  results.at[own] = LOAD(bias) + LOAD(AT(grid, own / 4, own % 4)) * SAMPLE(AT(maps, own % 2, own / 2));
}
