// The order that makes invocations reconverge.
//
// The machine always runs the lanes that wait at the earliest block. So if a construct's blocks come before its merge
// block, and a loop's body before its continue target, lanes meet exactly where SPV_KHR_maximal_reconvergence says.
#pragma once

#include <cstdint>
#include <vector>

namespace hone::check {

struct FlowNode {
  std::vector<uint32_t> meeting_points;  ///< The merge block, then the continue target.
  std::vector<uint32_t> successors;
};

/// The blocks that block 0 leads to, in running order. Where no block declares a meeting point, as in a kernel, the
/// exits of loops serve as such.
std::vector<uint32_t> running_order(std::vector<FlowNode> graph);

/// Which blocks can be branched to from block 0.
std::vector<bool> reachable_blocks(const std::vector<FlowNode>& graph);

}  // namespace hone::check
