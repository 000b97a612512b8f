// For OpenGL: images that are read and written, alone, in an array and in an array of arrays.
layout(binding = 0) buffer Results { float at[]; } results;

#ifdef TWIN
layout(binding = 1, r32f) uniform image2D grid[6];
#define GRID(row, column) grid[(row) * 3 + (column)]
#else
layout(binding = 1, r32f) uniform image2D grid[2][3];
#define GRID(row, column) grid[row][column]
#endif
layout(binding = 2, r32f) uniform image2D total;
layout(binding = 3, r32f) uniform readonly image2D factors[2];
layout(binding = 4, r32f) uniform image2D copies[2];

void main() {
  for (int i = 0; i < 6; ++i) {
    results.at[i] = LOAD(GRID(HIDE(i / 3), HIDE(i % 3))) * LOAD(factors[HIDE(i % 2)]);
  }
  results.at[6] = LOAD(GRID(1, 0));
  results.at[7] = LOAD(total);
  STORE(copies[HIDE(1)], LOAD(GRID(0, HIDE(2))));
  STORE(GRID(HIDE(1), 1), -1.0);
  STORE(total, results.at[0] + results.at[5]);
}
