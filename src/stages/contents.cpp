// A lane's history lists its stores: the stretch of code, the vertex, and where the scalar comes from. Two lanes with
// one history are written in step with the same values.
//
//   a = -p.xyz;  b = -p.z;      =>      a.z and b both have the history [stretch 1: FNegate(p, lane 2)]
#include "stages/contents.h"

#include "analysis/demands.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace hone::stages {
namespace {

constexpr unsigned max_moves_followed = 64;
// Deep enough for a vector operation and its scalar twin, which value numbering leaves apart.
constexpr unsigned max_operations_compared = 2;

/// One scalar within a value. Without a value, it is undefined.
struct Origin {
  Value value{};
  std::vector<Word> path{};
  bool is_relaxed = false;  // it may have lost precision on the way
};

/// The operands of a construct or a shuffle are laid end to end.
bool step_into_operands(const Module& module, std::span<const Value> operands, Word lane, Origin& origin) {
  for (const Value operand : operands) {
    const bool has_lanes = is_vector(module, module.type(operand));
    const uint32_t count = has_lanes ? member_count(module, module.type(operand)) : 1;
    if (lane < count) {
      origin.value = operand;
      origin.path.assign(has_lanes ? 1 : 0, lane);
      return true;
    }
    lane -= count;
  }
  origin.value = {};
  return false;
}

/// Memory that never changes stands for its own contents, whichever way they are loaded.
void step_into_memory(const Module& module, Value pointer, Origin& origin) {
  std::vector<Word> path = origin.path;
  for (; is_access_chain(module.op(pointer)); pointer = module.operand(pointer, 0)) {
    for (const Value index : reversed(module.operands(pointer).subspan(1))) {
      const uint64_t position = integer_value(module, index).value_or(UINT64_MAX);
      if (position > UINT32_MAX || path.size() >= max_indices) return;
      path.insert(path.begin(), static_cast<Word>(position));
    }
  }
  if (module.op(pointer) != Op::Variable || !module[pointer].has(Flag::ReadOnly)) return;
  origin.value = pointer;
  origin.path = std::move(path);
}

/// Goes back over one instruction that merely moves the scalar, if there is one.
bool step_back(Module& module, Origin& origin) {
  const Inst& inst = module[origin.value];
  const std::span<const Value> operands = module.operands(inst);
  std::vector<Word>& path = origin.path;
  origin.is_relaxed |= inst.has(Flag::RelaxedPrecision);
  if (inst.op == Op::CompositeExtract || inst.op == Op::CopyObject) {
    path.insert(path.begin(), inst.literals().begin(), inst.literals().end());
    origin.value = operands[0];
    return true;
  }
  if (inst.op == Op::Load && !inst.has(Flag::Volatile)) step_into_memory(module, operands[0], origin);
  if (inst.op == Op::Load || path.empty()) return false;
  if (inst.op == Op::CompositeInsert) {
    const std::span<const Word> target = inst.literals();
    const bool is_inserted = target.size() <= path.size() && std::equal(target.begin(), target.end(), path.begin());
    if (is_inserted) path.erase(path.begin(), path.begin() + std::ssize(target));
    origin.value = operands[is_inserted ? 0 : 1];
    return true;
  }
  if (inst.op == Op::VectorShuffle) {
    return path[0] < inst.literals().size() && step_into_operands(module, operands, inst.literal(path[0]), origin);
  }
  const bool is_construct = inst.op == Op::CompositeConstruct;
  if (is_construct && is_vector(module, inst.type)) return step_into_operands(module, operands, path[0], origin);
  const bool has_member = is_construct && is_aggregate(module, inst.type) && path[0] < operands.size();
  const Value member = has_member ? operands[path[0]] : constant_member(module, origin.value, path[0]);
  if (!member) return false;
  origin.value = member;
  path.erase(path.begin());
  return true;
}

Origin trace(Module& module, Origin origin) {
  for (unsigned moves = 0; moves < max_moves_followed && step_back(module, origin);) ++moves;
  if (module.op(origin.value) == Op::Undef) origin.value = {};
  return origin;
}

bool works_by_lane(const Module& module, const Inst& inst) {
  if (effect(inst.op) != Effect::Pure || inst.has(Flag::Decorated) || !has_scalar_form(inst.op)) return false;
  if (is_vector(module, inst.type)) return works_by_component(module, inst);
  const auto is_scalar = [&](Value operand) { return is_scalar_type(module[module.type(operand)]); };
  return is_scalar_type(module[inst.type]) && std::ranges::all_of(inst.ids(), is_scalar);
}

/// Appends numbers that only an equal scalar gives.
void spell(Module& module, const Origin& origin, unsigned depth, std::vector<uint64_t>& text) {
  enum Tag : uint8_t { Undefined, Operation, Part };
  if (!origin.value) return text.push_back(Undefined);
  const Inst& inst = module[origin.value];
  if (depth == 0 || !works_by_lane(module, inst)) {
    text.insert(text.end(), {Part, origin.is_relaxed, origin.value.index, origin.path.size()});
    text.insert(text.end(), origin.path.begin(), origin.path.end());
    return;
  }
  text.insert(text.end(),
              {Operation, origin.is_relaxed, static_cast<uint64_t>(inst.op), scalar_type(module, inst.type).index});
  for (const FlagDecoration& row : flag_decorations) text.push_back(inst.has(row.flag));
  for (const Value operand : module.operands(inst)) {
    const bool has_lanes = is_vector(module, module.type(operand));
    spell(module, trace(module, {operand, has_lanes ? origin.path : std::vector<Word>()}), depth - 1, text);
  }
}

bool may_show_outputs(Op op) {
  return op == Op::FunctionCall || op == Op::EmitVertex || op == Op::EmitStreamVertex || op == Op::ControlBarrier;
}

}  // namespace

OutputContents::OutputContents(const Side& outputs)
    : outputs_(outputs), module_(outputs.module()), stretches_(module_) {
  uint32_t stretch = 0;
  for (const Function* function : module_.functions()) {
    for (const Block* block : function->blocks()) {
      ++stretch;
      for (const Value value : function->instructions(block)) {
        if (may_show_outputs(module_.op(value))) ++stretch;
        if (module_.op(value) == Op::Store) stretches_.set(value, stretch);
      }
    }
  }
}

LaneContents OutputContents::of(const Varying& output, uint32_t lane) const {
  LaneContents contents;
  bool varies = false;
  for (const StageAccess& access : outputs_.accesses(output)) {
    if (access.kind != StageAccess::Write || outputs_.single_lane(output, access).value_or(lane) != lane) continue;
    Origin stored{module_.operand(access.user, 1)};
    if (is_vector(module_, access.type)) stored.path = {lane};
    const Origin origin = trace(module_, std::move(stored));

    contents.history.push_back(stretches_[access.user]);
    if (output.variable->is_arrayed) contents.history.push_back(outputs_.surveyed().path(access).front().index);
    spell(module_, origin, max_operations_compared, contents.history);
    if (!origin.value) continue;
    const std::optional<uint64_t> bits = scalar_bits(module_, origin.value);
    varies |= !bits || contents.constant.value_or(*bits) != *bits;
    contents.constant = bits;
  }
  contents.constant = varies ? std::nullopt : std::optional(contents.constant.value_or(0));
  return contents;
}

}  // namespace hone::stages
