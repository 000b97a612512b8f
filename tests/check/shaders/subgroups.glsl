// Four invocations are one subgroup on any driver.
layout(local_size_x = 4) in;

void main() {
  uvec4 v = integers[self];
  put(subgroupAdd(v.x)); put(subgroupMul(v.x)); put(subgroupMin(v.x)); put(subgroupMax(int(v.x)));
  put(subgroupAnd(v.x)); put(subgroupOr(v.x)); put(subgroupXor(v.x)); put(subgroupMin(floats[self][0].x));
  put(subgroupInclusiveAdd(v.xy)); put(subgroupExclusiveAdd(v.x)); put(subgroupExclusiveMin(int(v.x)));
  put(subgroupShuffle(v.x, v.y % 4)); put(subgroupShuffleXor(v.x, 3)); put(subgroupBroadcast(v.x, 2));
  put(subgroupQuadBroadcast(v.x, 1)); put(subgroupQuadSwapHorizontal(v.x)); put(subgroupQuadSwapVertical(v.x));
  put(subgroupQuadSwapDiagonal(v.x)); put(subgroupShuffleUp(v.x, 1)); put(subgroupShuffleDown(v.x, 1));

  bool odd = v.z % 2 == 1;
  uvec4 ballot = subgroupBallot(odd);
  put(ballot.x); put(subgroupBallotBitCount(ballot)); put(subgroupBallotExclusiveBitCount(ballot));
  put(subgroupAll(odd)); put(subgroupAny(odd)); put(subgroupAllEqual(v.w % 2));
  if (odd) {
    put(subgroupAdd(v.x)); put(subgroupElect()); put(subgroupBroadcastFirst(v.y));
    put(subgroupBallotFindLSB(ballot)); put(subgroupBallotFindMSB(ballot));
  }
  for (uint i = 0; i < v.w % 4; ++i) put(subgroupAdd(1u));
  put(subgroupAdd(1u));
}
