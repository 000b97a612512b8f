#include "check/load/block_order.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace hone::check {
namespace {

// Meeting points are visited first, which puts them last.
std::vector<uint32_t> reverse_postorder(const std::vector<FlowNode>& graph) {
  std::vector<uint32_t> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<uint32_t, size_t>> path = {{0, 0}};
  seen[0] = true;
  while (!path.empty()) {
    const auto [block, edge] = path.back();
    const FlowNode& node = graph[block];
    const size_t meetings = node.meeting_points.size();
    if (edge == meetings + node.successors.size()) {
      order.push_back(block);
      path.pop_back();
      continue;
    }
    ++path.back().second;
    const uint32_t next = edge < meetings ? node.meeting_points[edge] : node.successors[edge - meetings];
    if (!seen[next]) path.emplace_back(next, 0);
    seen[next] = true;
  }
  std::ranges::reverse(order);
  return order;
}

void meet_at_loop_exits(std::vector<FlowNode>& graph, const std::vector<uint32_t>& order) {
  std::vector<uint32_t> rank(graph.size());
  std::vector<std::vector<uint32_t>> predecessors(graph.size());
  size_t edges = 0;
  for (uint32_t i = 0; i < order.size(); ++i) {
    rank[order[i]] = i;
    for (const uint32_t next : graph[order[i]].successors) predecessors[next].push_back(order[i]);
    edges += graph[order[i]].successors.size();
  }

  // Loops nested beyond this allowance still run correctly, but their lanes may not meet again.
  size_t allowance = 64 * edges;
  std::vector<size_t> header_of(graph.size(), graph.size());
  for (const uint32_t header : order) {
    std::vector<uint32_t> body;
    const auto include = [&](uint32_t block) {
      if (rank[block] >= rank[header] && std::exchange(header_of[block], header) != header) body.push_back(block);
    };
    for (const uint32_t latch : predecessors[header]) include(latch);
    for (size_t i = 0; i < body.size(); ++i) {  // NOLINT(modernize-loop-convert): the body grows
      const size_t work = predecessors[body[i]].size() + graph[body[i]].successors.size();
      if (work > allowance) return;
      allowance -= work;
      for (const uint32_t earlier : predecessors[body[i]]) include(earlier);
    }
    for (const uint32_t block : body) {
      for (const uint32_t next : graph[block].successors) {
        if (header_of[next] != header) graph[header].meeting_points.push_back(next);
      }
    }
  }
}

}  // namespace

std::vector<uint32_t> running_order(std::vector<FlowNode> graph) {
  std::vector<uint32_t> order = reverse_postorder(graph);
  if (std::ranges::any_of(graph, [](const FlowNode& node) { return !node.meeting_points.empty(); })) return order;
  meet_at_loop_exits(graph, order);
  return reverse_postorder(graph);
}

std::vector<bool> reachable_blocks(const std::vector<FlowNode>& graph) {
  std::vector<bool> reachable(graph.size());
  std::vector<uint32_t> pending = {0};
  reachable[0] = true;
  while (!pending.empty()) {
    const uint32_t block = pending.back();
    pending.pop_back();
    for (const uint32_t next : graph[block].successors) {
      if (!reachable[next]) pending.push_back(next);
      reachable[next] = true;
    }
  }
  return reachable;
}

}  // namespace hone::check
