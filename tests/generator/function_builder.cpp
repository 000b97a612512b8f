#include "generator/function_builder.h"

#include <algorithm>
#include <utility>

namespace hone::generator {
namespace {

template <class Definition>
void keep_common_prefix(std::vector<Definition>& kept, const std::vector<Definition>& other) {
  kept.erase(std::ranges::mismatch(kept, other, {}, &Definition::id, &Definition::id).in1, kept.end());
}

}  // namespace

FunctionBuilder::FunctionBuilder(ModuleBuilder& module, Scope globals) : module_(module) {
  begin(module.new_id(), std::move(globals), true);
}

void FunctionBuilder::begin(Id label, Scope scope, bool reachable) {
  blocks_.push_back({label});
  resume({blocks_.size() - 1, std::move(scope), reachable});
}

void FunctionBuilder::resume(Cursor cursor) {
  cursor_ = std::move(cursor);
  open_ = true;
}

Id FunctionBuilder::emit(Op op, Id type, const Words& operands) {
  const bool extended = info(op).group == OpGroup::Glsl;
  Words all{type, module_.new_id()};
  if (extended) append(all, {module_.glsl_set(), info(op).code});
  append(all, operands);
  emit_effect(extended ? Op::ExtInst : op, all);
  return all[1];
}

void FunctionBuilder::emit_effect(Op op, const Words& operands) {
  append_instruction(blocks_[cursor_.block].code, op, operands);
}

Id FunctionBuilder::variable(TypeRef type, Id initializer) {
  constexpr auto storage = spv::StorageClass::Function;
  Words operands{module_.pointer_type(storage, type), module_.new_id(), word(storage)};
  if (initializer != 0) operands.push_back(initializer);
  append_instruction(blocks_[0].head, Op::Variable, operands);
  return operands[1];
}

void FunctionBuilder::add_phi(size_t block, const Value& result, const Words& values_and_labels) {
  Words operands{module_.type_id(result.type), result.id};
  append(operands, values_and_labels);
  append_instruction(blocks_[block].head, Op::Phi, operands);
}

void FunctionBuilder::declare_merge(Op op, const Words& operands) {
  append_instruction(blocks_[cursor_.block].tail, op, operands);
}

void FunctionBuilder::terminate(Op op, const Words& operands, const std::vector<Target*>& targets) {
  append_instruction(blocks_[cursor_.block].tail, op, operands);
  for (Target* target : targets) {
    std::vector<Cursor>& known = target->predecessors;
    if (known.empty() || known.back().block != cursor_.block) known.push_back(cursor_);
  }
  open_ = false;
}

Words FunctionBuilder::finish() const {
  Words words;
  for (const Block& block : blocks_) {
    append_instruction(words, Op::Label, {block.label});
    append(words, block.head);
    append(words, block.code);
    append(words, block.tail);
  }
  return words;
}

// A scope lists a path down the dominator tree, so what several have in common is a prefix.
Scope common_scope(const std::vector<Cursor>& cursors) {
  Scope common = cursors[0].scope;
  for (const Cursor& cursor : cursors) {
    keep_common_prefix(common.values, cursor.scope.values);
    keep_common_prefix(common.places, cursor.scope.places);
  }
  return common;
}

}  // namespace hone::generator
