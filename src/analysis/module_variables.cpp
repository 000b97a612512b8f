#include "analysis/module_variables.h"

#include "analysis/local_uses.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace hone {
namespace {

bool has_elements(Op type) {
  switch (type) {
    case Op::TypeArray:
    case Op::TypeRuntimeArray:
    case Op::TypeVector:
    case Op::TypeMatrix:
    case Op::TypeCooperativeMatrixKHR:
    case Op::TypeCooperativeMatrixNV: return true;
    default: return false;
  }
}

/// Passes compute with an index, and there are no constants of more than 64 bits to do that with.
bool is_plain_index(const Module& module, Value index) {
  const Inst& type = module[module.type(index)];
  return type.op == Op::TypeInt && type.literal(0) >= 1 && type.literal(0) <= 64;
}

/// A copy can have a second mask, among the parameters of the first.
bool may_say_volatile(const Inst& copy) {
  return std::ranges::any_of(copy.literals(), [](Word word) { return has_bit(word, spv::MemoryAccess::Volatile); });
}

}  // namespace

std::optional<uint32_t> constant_position(const Module& module, Type type, Value index) {
  if (!type_after_constant_indices(module, type, std::span(&index, 1))) return std::nullopt;
  return static_cast<uint32_t>(*integer_value(module, index));
}

ModuleVariables::ModuleVariables(Module& module, bool preserves_interface)
    : module_(module),
      preserves_interface_(preserves_interface),
      tags_(module),
      variables_(module.arena()),
      accesses_(module.arena()),
      indices_(module.arena()),
      loaded_uses_(module.arena()) {}

bool ModuleVariables::refresh() {
  const uint64_t now = module_state();
  if (std::exchange(surveyed_state_, now) != now) survey();
  return has_candidates_;
}

uint64_t ModuleVariables::module_state() const {
  uint64_t hash = mix_hash(1, module_.epoch());
  for (const Function* function : module_.functions()) hash = mix_hash(hash, function->epoch());
  return hash;
}

const SurveyedVariable* ModuleVariables::variable_of(Value pointer) const {
  const Tag tag = tags_[pointer];
  if (tag.role != Variable && tag.role != Chain) return nullptr;
  return &variables_[tag.role == Chain ? accesses_[tag.index].variable : tag.index];
}

bool ModuleVariables::can_replace(const SurveyedVariable& variable) const {
  const bool is_kept = preserves_interface_ && variable.storage == spv::StorageClass::Workgroup &&
                       module_.version >= spirv_version(1, 4);
  return !variable.escapes && !variable.is_overlaid && !is_kept;
}

void ModuleVariables::survey() {
  tags_.clear();
  variables_.clear();
  accesses_.resize(1);
  indices_.clear();
  loaded_uses_.clear();
  const bool may_use_globals = find_globals();
  has_candidates_ = may_use_globals;
  for (const Function* function : module_.functions()) {
    if (!function->has_body() || !(may_use_globals || function->has_variables())) continue;
    walk(*function);
    has_candidates_ = true;
  }
  const auto exposes_overlay = [](const SurveyedVariable& variable) {
    return variable.is_overlaid && variable.escapes;
  };
  if (has_untyped_overlay_ || std::ranges::any_of(variables_, exposes_overlay)) {
    for (SurveyedVariable& variable : variables_) variable.escapes |= variable.is_overlaid;
  }
  has_candidates_ &= !std::ranges::all_of(variables_, &SurveyedVariable::escapes);
  room_ -= std::min(room_, variables_.size());
}

/// Returns whether code may name any of them.
bool ModuleVariables::find_globals() {
  // What was localized in the only function has no use left.
  const bool has_one_function = module_.functions().size() == 1;
  bool may_be_used = false;
  size_t taken = 0;
  const auto let_operands_escape = [&](const Inst& inst) {
    if (inst.op == Op::DebugInfo) return;
    for (const Value operand : inst.ids()) {
      if (tags_[operand].role == Variable) variables_[tags_[operand].index].escapes = true;
    }
  };
  for (const Value global : module_.globals) {
    const Inst& inst = module_[global];
    if (may_be_used) let_operands_escape(inst);
    if (!is_variable(inst.op) || inst.has(Flag::Erased)) continue;
    ++taken;
    const auto storage = inst.literal_as<spv::StorageClass>(0);
    if (storage != spv::StorageClass::Private && storage != spv::StorageClass::Workgroup) continue;
    if (inst.op != Op::Variable) {
      has_untyped_overlay_ |= storage == spv::StorageClass::Workgroup;
      continue;
    }
    add_variable(global);
    may_be_used |= !has_one_function || !inst.has(Flag::Localized);
  }
  for (const Value value : module_.epilogue) let_operands_escape(module_[value]);

  size_t longest_name = 0;
  for (const Value value : module_.preamble) {
    if (module_.op(value) == Op::EntryPoint) longest_name = std::max(longest_name, module_[value].literals().size());
  }
  room_ = max_members - static_cast<uint32_t>(std::min<size_t>(max_members, taken + longest_name));
  return may_be_used;
}

void ModuleVariables::add_variable(Value value) {
  const Inst& inst = module_[value];
  SurveyedVariable variable{.value = value,
                            .type = pointee(module_, inst.type),
                            .initializer = inst.ids().empty() ? Value{} : module_.operand(value, 0),
                            .storage = inst.literal_as<spv::StorageClass>(0)};
  const bool is_well_formed = variable.type && is_pointer_to(module_, inst.type, variable.storage) &&
                              (variable.storage == spv::StorageClass::Function) == bool(module_.block(value)) &&
                              (!variable.initializer || module_.type(variable.initializer) == variable.type);
  variable.escapes = !is_well_formed || inst.has(Flag::Volatile) || built_in(module_, value) ||
                     has_decoration(module_, value, spv::Decoration::LinkageAttributes);
  variable.is_overlaid = variable.storage == spv::StorageClass::Workgroup &&
                         (has_decoration(module_, without_arrays(module_, variable.type), spv::Decoration::Block) ||
                          has_decoration(module_, value, spv::Decoration::Aliased));
  tags_.set(value, {Variable, variables_.size()});
  variables_.push_back(variable);
}

void ModuleVariables::walk(const Function& function) {
  ++walks_;
  // A phi can name what the walk has not reached yet.
  Vector<Value> phis(module_.arena());
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Op op = module_.op(value);
      if (op == Op::Phi) {
        phis.push_back(value);
        continue;
      }
      if (tags_.has_operand_of(module_, module_[value])) visit(value);
      if (op == Op::Variable) add_variable(value);
    }
  }
  for (const Value phi : phis) visit(phi);
}

void ModuleVariables::visit(Value user) {
  module_.for_each_operand(module_[user], [&](Value operand, uint32_t position) {
    const Tag tag = tags_[operand];
    if (tag.role == Loaded) return note_loaded_use(user, position);
    if (tag.role != None) note_pointer_use(user, position, tag);
  });
}

void ModuleVariables::note_loaded_use(Value user, uint32_t operand) {
  const Inst& inst = module_[user];
  loaded_uses_.push_back({user, inst.id(operand), operand});
  if (inst.op == Op::CompositeExtract && (is_aggregate(module_, inst.type) || is_vector(module_, inst.type))) {
    tags_.set(user, {Loaded, 0});
  }
}

void ModuleVariables::note_pointer_use(Value user, uint32_t operand, Tag pointer) {
  VariableAccess access = pointer.role == Chain ? accesses_[pointer.index] : VariableAccess{};
  if (pointer.role == Variable) access.variable = pointer.index;
  access.user = user;
  access.next = 0;
  access.operand = static_cast<uint8_t>(operand);

  const Inst& inst = module_[user];
  SurveyedVariable& variable = variables_[access.variable];
  if (!classify(inst, operand, access)) {
    variable.escapes = true;
    return;
  }
  variable.is_read |= access.kind == VariableAccess::Read;
  variable.is_written |= access.kind == VariableAccess::Write;
  if (access.kind == VariableAccess::Chain) tags_.set(user, {Chain, accesses_.size()});
  if (inst.op == Op::Load && (is_aggregate(module_, inst.type) || is_vector(module_, inst.type))) {
    tags_.set(user, {Loaded, 0});
  }
  (variable.last_access == 0 ? variable.first_access : accesses_[variable.last_access].next) = accesses_.size();
  variable.last_access = accesses_.size();
  accesses_.push_back(access);
}

/// Returns whether the use is a plain access.
bool ModuleVariables::classify(const Inst& user, uint32_t operand, VariableAccess& access) {
  const auto target = [&](size_t position) {
    return pointee(module_, module_.type(module_.resolve(user.id(position))));
  };
  const auto is = [&](VariableAccess::Kind kind, bool is_well_typed) {
    access.kind = kind;
    return is_well_typed && !user.has(Flag::Volatile);
  };
  switch (user.op) {
    case Op::Load: return operand == 0 && is(VariableAccess::Read, user.type == target(0));
    case Op::Store:
      return operand == 0 && is(VariableAccess::Write, module_.type(module_.resolve(user.id(1))) == target(0));
    case Op::CopyMemory:
      if (may_say_volatile(user)) return false;
      return operand <= 1 && is(operand == 0 ? VariableAccess::Write : VariableAccess::Read, target(0) == target(1));
    case Op::AccessChain:
    case Op::InBoundsAccessChain: return operand == 0 && is(VariableAccess::Chain, extend_path(user, access));
    default: return is(VariableAccess::Debug, is_debug(user.op));
  }
}

bool ModuleVariables::extend_path(const Inst& chain, VariableAccess& access) {
  const std::span<const Value> added = module_.operands(chain).subspan(1);
  if (access.path_size + added.size() > max_indices) return false;
  SurveyedVariable& variable = variables_[access.variable];
  Type type = pointee(module_, module_.type(chain.id(0)));
  for (const Value index : added) {
    if (const std::optional<uint32_t> position = constant_position(module_, type, index)) {
      type = member_type(module_, type, *position);
      continue;
    }
    if (!has_elements(module_.op(type)) || !is_plain_index(module_, index)) return false;
    type = module_[type].id(0);
    variable.is_dynamic = true;
  }

  const uint32_t start = indices_.size();
  for (uint32_t i = 0; i < access.path_size; ++i) indices_.push_back(indices_[access.path_start + i]);
  indices_.append(added);
  access.path_start = start;
  access.path_size = static_cast<uint8_t>(indices_.size() - start);
  return type == pointee(module_, chain.type) && is_pointer_to(module_, chain.type, variable.storage);
}

}  // namespace hone
