#include "passes/variables/shapes.h"

#include "ir/effects.h"

namespace hone {
namespace {

// Structs of structs can have exponentially many members. This also bounds what one access of the whole costs.
constexpr uint32_t max_shape_nodes = 512;
// One long constant can fill any number of variables, and would be taken apart for each.
constexpr uint64_t base_filling_budget = 1U << 20;
constexpr uint64_t filling_budget_per_instruction = 16;
constexpr uint32_t every_part = UINT32_MAX;

/// An alignment would no longer hold, and the two sets of operands that a copy can have are not worth sorting out.
bool pins_its_variable(const Inst& access) {
  if (access.literals().empty()) return false;
  return access.op == Op::CopyMemory || has_bit(access.literal(0), spv::MemoryAccess::Aligned);
}

}  // namespace

Shapes::Shapes(Module& module, const ModuleVariables& variables, Extracts extracts,
               bool (*is_wanted)(const Module&, const SurveyedVariable&))
    : module_(module),
      variables_(variables),
      extracts_(extracts),
      constants_(module),
      nodes_(module.arena(), 1),
      roots_(module.arena()),
      leaders_(module.arena()),
      uses_(module.arena()),
      dynamic_indices_(module.arena()),
      loaded_nodes_(module),
      is_copy_(module),
      needs_whole_(module),
      filling_budget_(base_filling_budget + filling_budget_per_instruction * code_size(module)) {
  for (const SurveyedVariable& variable : variables.all()) {
    const uint32_t root = end();
    // With physical pointers, an index may lead out of its array and into the next.
    const bool has_shape = variable.first_access != 0 && variables.can_replace(variable) &&
                           !module.has(Feature::PhysicalPointers) && can_phi(module, variable.type) &&
                           is_wanted(module, variable) && add_nodes(variable.type, false, 0, root + max_shape_nodes);
    roots_.push_back(has_shape ? root : 0);
    if (!has_shape) nodes_.truncate(root);
  }
  if (empty()) return;

  join_copies();
  uses_.resize(end());
  for (uint32_t i = 0; i < roots_.size(); ++i) {
    if (roots_[i] != 0) note_variable(variables.all()[i], roots_[i]);
  }
  for (const VariableAccess& access : variables.accesses()) {
    if (access.kind == VariableAccess::Read || access.kind == VariableAccess::Write) note_access(access);
  }
  for (const LoadedUse& use : variables.loaded_uses()) note_loaded_use(use);
}

bool Shapes::add_nodes(Type type, bool is_in_array, unsigned depth, uint32_t limit) {
  const Inst& inst = module_[type];
  const uint32_t node = end();
  // What holds a device address has to say how that aliases, and its parts would have to as well.
  if (node == limit || depth == max_type_depth || inst.op == Op::TypePointer || inst.op == Op::TypeUntypedPointerKHR)
    return false;
  const uint32_t count = member_count(module_, type);
  nodes_.push_back({type, 1, 1, ShapeNode::Leaf, is_in_array});
  uint64_t weight = 1;
  if (inst.op == Op::TypeVector && count <= 4) {
    nodes_[node].kind = ShapeNode::Vector;
  } else if (inst.op == Op::TypeArray) {
    nodes_[node].kind = ShapeNode::Array;
    if (!add_nodes(inst.id(0), true, depth + 1, limit)) return false;
    weight = count == 0 ? UINT32_MAX : uint64_t{count} * nodes_[node + 1].weight;
  } else if (inst.op == Op::TypeStruct && count != 0) {
    nodes_[node].kind = ShapeNode::Struct;
    weight = 0;
    for (const Type member : inst.ids()) {
      const uint32_t member_node = end();
      if (!add_nodes(member, is_in_array, depth + 1, limit)) return false;
      weight += nodes_[member_node].weight;
    }
  }
  nodes_[node].size = end() - node;
  nodes_[node].weight = static_cast<uint32_t>(std::min<uint64_t>(weight, UINT32_MAX));
  return true;
}

uint32_t Shapes::child(uint32_t node, uint32_t position) const {
  uint32_t found = node + 1;
  for (; nodes_[node].kind == ShapeNode::Struct && position > 0; --position) found += nodes_[found].size;
  return found;
}

Shapes::Place Shapes::place(const VariableAccess& access) const {
  uint32_t node = root(access.variable);
  if (node == 0) return {};
  for (const Value index : variables_.path(access)) {
    if (!nodes_[node].is_aggregate()) return {node, true};
    node = child(node, constant_position(module_, nodes_[node].type, index).value_or(0));
  }
  return {node, false};
}

Shapes::Place Shapes::follow(const LoadedUse& use) const {
  const Inst& inst = module_[use.user];
  uint32_t node = node_of(use.value);
  if (node == 0 || inst.op != Op::CompositeExtract || extracts_ != Extracts::Followed || inst.literals().empty())
    return {};
  Type type = nodes_[node].type;
  bool is_inside = false;
  for (const Word position : inst.literals()) {
    type = member_type(module_, type, position);
    if (!type) return {};
    is_inside = !nodes_[node].is_aggregate();
    if (!is_inside) node = child(node, position);
  }
  return type == inst.type ? Place{node, is_inside} : Place{};
}

/// The node that a write's value comes from unchanged, if there is one.
uint32_t Shapes::copied_node(const VariableAccess& write) const {
  return node_of(module_.op(write.user) == Op::Store ? module_.operand(write.user, 1) : write.user);
}

void Shapes::join_copies() {
  const auto note_loaded = [&](Value value, Place from) {
    if (from.node != 0 && !from.is_inside && nodes_[from.node].kind != ShapeNode::Leaf)
      loaded_nodes_.set(value, from.node);
  };
  for (const VariableAccess& access : variables_.accesses()) {
    if (access.kind == VariableAccess::Read) note_loaded(access.user, place(access));
  }
  for (const LoadedUse& use : variables_.loaded_uses()) note_loaded(use.user, follow(use));

  for (uint32_t node = 0; node < end(); ++node) leaders_.push_back(node);
  for (const VariableAccess& access : variables_.accesses()) {
    const uint32_t from = access.kind == VariableAccess::Write ? copied_node(access) : 0;
    const Place to = from != 0 ? place(access) : Place{};
    if (to.node == 0 || to.is_inside) continue;
    is_copy_.set(access.user, 1);
    if (find_leader(from) == find_leader(to.node)) continue;
    for (uint32_t i = 0; i < nodes_[from].size; ++i) leaders_[find_leader(from + i)] = find_leader(to.node + i);
  }
  for (uint32_t node = 1; node < end(); ++node) leaders_[node] = find_leader(node);
}

uint32_t Shapes::find_leader(uint32_t node) {
  while (leaders_[node] != node) node = leaders_[node] = leaders_[leaders_[node]];
  return node;
}

template <class Field>
void Shapes::set_throughout(uint32_t node, Field ShapeUse::* field, Field value) {
  for (uint32_t at = node; at < node + nodes_[node].size; ++at) uses_[leader(at)].*field = value;
}

void Shapes::note_variable(const SurveyedVariable& variable, uint32_t root) {
  for (uint32_t node = root; node < root + nodes_[root].size; ++node) {
    uses_[leader(node)].is_in_array |= nodes_[node].is_in_array;
    uses_[leader(node)].is_shared |= variable.storage == spv::StorageClass::Workgroup;
  }
  if (!variable.initializer) return;
  note_whole_write(root, variable.initializer);
  if (!is_plain_constant(variable.initializer)) set_throughout(root, &ShapeUse::is_pinned, true);
}

void Shapes::note_access(const VariableAccess& access) {
  const auto [node, is_inside] = place(access);
  if (node == 0) return;
  const Inst& inst = module_[access.user];
  if (pins_its_variable(inst)) set_throughout(root(access.variable), &ShapeUse::is_pinned, true);
  note_path(access);
  if (is_inside) return;
  if (nodes_[node].is_aggregate()) set_throughout(node, &ShapeUse::is_moved_whole, true);
  if (is_copy_[access.user]) return;
  if (access.kind == VariableAccess::Write) {
    note_whole_write(node, inst.op == Op::Store ? module_.operand(access.user, 1) : access.user);
  } else if (inst.op == Op::CopyMemory || nodes_[node].kind == ShapeNode::Leaf) {
    note_whole_read(node, access.user);
  }
}

void Shapes::note_path(const VariableAccess& access) {
  const bool is_write = access.kind == VariableAccess::Write;
  const auto direction = is_write ? &ShapeUse::written : &ShapeUse::read;
  uint32_t node = root(access.variable);
  for (const Value index : variables_.path(access)) {
    ShapeUse& use = uses_[leader(node)];
    const std::optional<uint32_t> position = constant_position(module_, nodes_[node].type, index);
    use.is_indexed = true;
    use.is_dynamic |= !position;
    if (position) {
      note_position(node, *position, direction);
    } else if (nodes_[node].kind == ShapeNode::Array) {
      note_position(node, 0, direction);
      dynamic_indices_.push_back({index, access.user, node, is_write});
    } else {
      use.*direction = every_part;
      use.is_pinned = true;
    }
    if (!nodes_[node].is_aggregate()) return;
    node = child(node, position.value_or(0));
  }
}

void Shapes::note_position(uint32_t node, uint32_t position, uint32_t ShapeUse::* direction) {
  uint32_t& parts = uses_[leader(node)].*direction;
  parts = nodes_[node].kind == ShapeNode::Vector ? parts | 1U << position : std::max(parts, position + 1);
}

void Shapes::note_loaded_use(const LoadedUse& use) {
  uint32_t node = node_of(use.value);
  const Inst& inst = module_[use.user];
  if (node == 0 || is_debug(inst.op) || (use.operand == 1 && is_copy_[use.user])) return;

  if (const Place reached = follow(use); reached.node != 0) {
    for (const Word position : inst.literals()) {
      note_position(node, position, &ShapeUse::read);
      if (!nodes_[node].is_aggregate()) return;
      node = child(node, position);
    }
    if (nodes_[node].kind == ShapeNode::Leaf) note_whole_read(node, use.user);
  } else if (inst.op == Op::VectorShuffle && nodes_[node].kind == ShapeNode::Vector &&
             is_vector(module_, module_.type(inst.id(0)))) {
    const Word first = use.operand == 0 ? 0 : member_count(module_, module_.type(inst.id(0)));
    for (const Word component : inst.literals()) {
      if (component >= first && component - first < member_count(module_, nodes_[node].type))
        note_position(node, component - first, &ShapeUse::read);
    }
  } else {
    note_whole_read(node, use.value);
  }
}

void Shapes::note_whole_read(uint32_t node, Value read) {
  set_throughout(node, &ShapeUse::read, every_part);
  if (!nodes_[node].is_aggregate()) return;
  set_throughout(node, &ShapeUse::is_loaded_whole, true);
  needs_whole_.set(read, 1);
}

void Shapes::note_whole_write(uint32_t node, Value value) {
  set_throughout(node, &ShapeUse::written, every_part);
  if (!nodes_[node].is_aggregate()) return;
  const uint32_t parts_listed = module_.op(value) == Op::ConstantComposite ? nodes_[node].weight : 0;
  if (!is_plain_constant(value) || parts_listed > filling_budget_)
    return set_throughout(node, &ShapeUse::is_stored_whole, true);
  filling_budget_ -= parts_listed;
  if (parts_listed != 0) set_throughout(node, &ShapeUse::is_filled, true);
}

}  // namespace hone
