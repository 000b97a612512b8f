#include "passes/variables/constant_contents.h"

#include "analysis/cache.h"
#include "passes/variables/plain_constants.h"

namespace hone {
namespace {

// The constant spells out every member of what is written in part, so most of those should have a store.
constexpr uint64_t free_members = 64;
constexpr uint64_t members_per_store = 8;

bool is_any_constant(const Module& module, Value value) {
  return !module.block(value) && info(module.op(value)).role == OpRole::Constant;
}

/// A constant that is being written piece by piece.
class ConstantDraft {
 public:
  ConstantDraft(Module& module, Type type, Value initializer, uint64_t budget)
      : module_(module), cells_(module.arena(), 1, {type, initializer, 0}), budget_(budget) {}

  bool has_overwritten() const { return has_overwritten_; }

  bool write(std::span<const Value> path, Value constant) {
    uint32_t cell = 0;
    for (const Value index : path) {
      const std::optional<uint32_t> position = constant_position(module_, cells_[cell].type, index);
      if (!position || (cells_[cell].first_member == 0 && !open(cell))) return false;
      cell = cells_[cell].first_member + *position;
    }
    Cell& target = cells_[cell];
    has_overwritten_ |= target.first_member != 0 || (target.value && target.value != constant);
    target = {target.type, constant, 0};
    return true;
  }

  Value finish() {
    Vector<Value> members(module_.arena());
    // Backward, since members come after their composite.
    for (uint32_t i = cells_.size(); i-- > 0;) {
      Cell& cell = cells_[i];
      if (cell.first_member == 0) continue;
      members.clear();
      bool is_special = false;
      for (const Cell& member : std::span(cells_).subspan(cell.first_member, member_count(module_, cell.type))) {
        members.push_back(member.value ? member.value : filler(member.type));
        is_special |= !is_constant(module_.op(members.back())) && module_.op(members.back()) != Op::Undef;
      }
      cell.value = module_.intern(is_special ? Op::SpecConstantComposite : Op::ConstantComposite, cell.type, members);
    }
    return cells_[0].value;
  }

 private:
  struct Cell {
    Type type;
    Value value;            // none while it is undefined
    uint32_t first_member;  // zero until it is written in part
  };

  /// There is no null constant of what holds a device address.
  Value filler(Type type) {
    const Op op = module_.op(without_arrays(module_, type));
    const bool may_hold_address = op == Op::TypeStruct || op == Op::TypePointer || op == Op::TypeUntypedPointerKHR;
    return may_hold_address ? undef(module_, type) : zero_of(module_, type);
  }

  bool open(uint32_t cell) {
    const Cell whole = cells_[cell];
    const uint32_t count = member_count(module_, whole.type);
    if (count > budget_ || count > max_members) return false;
    budget_ -= count;
    cells_[cell].first_member = cells_.size();
    for (uint32_t i = 0; i < count; ++i) {
      const Value member = whole.value ? constant_member(module_, whole.value, i) : Value{};
      if (whole.value && !member) return false;
      cells_.push_back({member_type(module_, whole.type, i), member, 0});
    }
    return true;
  }

  Module& module_;
  Vector<Cell> cells_;
  uint64_t budget_;
  bool has_overwritten_ = false;
};

/// Whether one block has all the writes, and has run them all before any read.
bool is_written_before_read(Module& module, const ModuleVariables& variables, const SurveyedVariable& variable) {
  if (variable.storage != spv::StorageClass::Function) return false;
  const Dominance& tree = dominance(*module.block(variable.value)->function);
  const Block* writer = nullptr;
  bool has_read = false;
  bool holds = true;
  variables.for_each_access(variable, [&](const VariableAccess& access) {
    const Block* const block = module.block(access.user);
    if (access.kind == VariableAccess::Write) {
      holds &= !has_read && (!writer || writer == block);
      writer = block;
    } else if (access.kind == VariableAccess::Read) {
      holds &= writer && tree.dominates(writer, block);
      has_read = true;
    }
  });
  return holds;
}

}  // namespace

Value constant_contents(Module& module, const ModuleVariables& variables, const SurveyedVariable& variable) {
  if (variable.initializer && !is_any_constant(module, variable.initializer)) return {};
  uint64_t stores = 0;
  bool holds = true;
  const auto for_each_write = [&](auto visit) {
    variables.for_each_access(variable, [&](const VariableAccess& access) {
      if (holds && access.kind == VariableAccess::Write) holds = visit(access, module.operand(access.user, 1));
    });
  };
  for_each_write([&](const VariableAccess& /*write*/, Value stored) {
    ++stores;
    return is_any_constant(module, stored) || (module.op(stored) == Op::Undef && can_phi(module, module.type(stored)));
  });
  if (!holds) return {};

  ConstantDraft draft(module, variable.type, variable.initializer, free_members + members_per_store * stores);
  for_each_write([&](const VariableAccess& write, Value stored) {
    return module.op(stored) == Op::Undef || draft.write(variables.path(write), stored);
  });
  // While all stores to one place agree, it does not matter which have run: before any has, it is undefined.
  if (!holds || (draft.has_overwritten() && !is_written_before_read(module, variables, variable))) return {};
  return draft.finish();
}

}  // namespace hone
