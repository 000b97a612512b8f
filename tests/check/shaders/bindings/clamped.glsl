// An index that leaves its array reaches that array's last element, and not its neighbours.
layout(binding = 0) buffer Results { float at[]; } results;
layout(binding = 1, r32f) uniform image2D before;

#ifdef TWIN
layout(binding = 2, r32f) uniform image2D grid[4];
#define GRID(row, column) grid[min(uint((row) * 2 + (column)), 3u)]
#else
layout(binding = 2, r32f) uniform image2D grid[2][2];
#define GRID(row, column) grid[row][column]
#endif
layout(binding = 3, r32f) uniform image2D after;

void main() {
  for (int i = 0; i < 6; ++i) results.at[i] = LOAD(GRID(HIDE(i / 2), HIDE(i % 2 - 1)));
  results.at[6] = LOAD(before);
  results.at[7] = LOAD(after);
}
