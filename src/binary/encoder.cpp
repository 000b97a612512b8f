#include "binary/encoder.h"

#include "grammar/operand_walk.h"

namespace hone {

/// Interleaves ids and literals again.
class Encoder::Cursor {
 public:
  Cursor(Encoder& encoder, const Inst& inst, Word* to)
      : encoder_(encoder), ids_(encoder.module_.operands(inst)), literals_(inst.literals()), to_(to) {}

  bool done() const { return ids_.empty() && literals_.empty(); }
  void id(OperandKind /*kind*/) {
    if (ids_.empty()) throw InternalError("an instruction lacks an id that its layout has");
    *to_++ = encoder_.id(ids_.front());
    ids_ = ids_.subspan(1);
  }
  Word literal(OperandKind /*kind*/) {
    if (literals_.empty()) throw InternalError("an instruction lacks a literal that its layout has");
    *to_ = literals_.front();
    literals_ = literals_.subspan(1);
    return *to_++;
  }

 private:
  Encoder& encoder_;
  std::span<const Value> ids_;
  std::span<const Word> literals_;
  Word* to_;
};

Encoder::Encoder(Module& module, bool renumber)
    : names(module.arena()), decorations(module.arena()), module_(module), bound_(renumber ? 1 : module.id_bound) {
  for (uint32_t index = 0; renumber && index < module.size(); ++index) module.set_source_id({index}, 0);
}

void Encoder::write_any(Vector<Word>& out, Value value) {
  const Inst& inst = module_[value];
  const OpInfo& about = info(inst.op);
  const size_t operand_count = inst.ids().size() + inst.literals().size();
  const bool is_flattened = about.group == OpGroup::Glsl || about.group == OpGroup::Cl;
  const size_t count = 1 + about.has_type + about.has_result + (is_flattened ? 2 : 0) + operand_count;
  Word* to = start(out, about.group == OpGroup::Core ? inst.op : Op::ExtInst, count);
  if (about.has_type) *to++ = id(inst.type);
  if (about.has_result) *to++ = define(value);
  if (is_flattened) {
    *to++ = id(about.group == OpGroup::Glsl ? module_.glsl_import : module_.cl_import);
    *to++ = about.code;
  }
  if (!inst.literals().empty() && inst.ids().size() > about.leading_ids) return write_operands(to, inst, 0);
  for (const Value operand : inst.ids()) *to++ = id(module_.resolve(operand));
  for (const Word literal : inst.literals()) *to++ = literal;
}

void Encoder::write_operands(Word* to, const Inst& inst, size_t skipped) {
  Cursor cursor(*this, inst, to);
  Layout operands = layout(inst.op).subspan(skipped);
  if (inst.op == Op::ExtInst || info(inst.op).group == OpGroup::Internal) {
    cursor.id(OperandKind::IdRef);
    const Word number = cursor.literal(OperandKind::LiteralExtInstInteger);
    // The sets with literal operands are rare enough to look the name up each time.
    const ExtendedSet set = inst.literals().size() == 1 ? ExtendedSet::Unknown : module_.extended_set(inst.id(0));
    operands = extended_layout(set, number).value_or(Layout{});
  }
  if (!walk_operands(operands, cursor) || !cursor.done()) throw InternalError("an instruction does not fit its layout");
}

void Encoder::write_annotations(Value value) {
  const Word target = id(value);
  for (const auto [flag, decoration] : flag_decorations) {
    if (!module_[value].has(flag)) continue;
    Word* const to = start(decorations, Op::Decorate, 3);
    to[0] = target;
    to[1] = static_cast<Word>(decoration);
  }
  module_.for_each_annotation(value, [&](Value annotation) {
    const Inst& inst = module_[annotation];
    Vector<Word>& section = inst.op == Op::Name || inst.op == Op::MemberName ? names : decorations;
    Word* to = start(section, inst.op, 2 + inst.ids().size() + inst.literals().size());
    *to++ = target;
    if (inst.ids().empty()) {
      std::ranges::copy(inst.literals(), to);
    } else {
      write_operands(to, inst, 1);
    }
  });
}

}  // namespace hone
