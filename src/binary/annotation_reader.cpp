#include "binary/annotation_reader.h"

#include "grammar/operand_walk.h"

namespace hone {
namespace {

// Groups can multiply a small input: n decorations on each of n targets.
constexpr uint32_t max_spread_decorations = 1U << 22;

void attach(Decoder& decoder, Word target, Value annotation) {
  Module& module = decoder.module();
  IdEntry& entry = decoder.entry(target);
  if (entry.state == IdState::Value) {
    module.annotate(entry.value, annotation);
  } else {
    entry.annotations = module.append_annotation(entry.annotations, annotation);
  }
}

bool take_as_flag(Decoder& decoder) {
  const std::span<const Word> operands = decoder.operands();
  if (decoder.op() != Op::Decorate || operands.size() != 2) return false;
  for (const auto [flag, decoration] : flag_decorations) {
    if (operands[1] != static_cast<Word>(decoration)) continue;
    decoder.entry(operands[0]).flags.add(flag);
    return true;
  }
  return false;
}

Value as_member_decoration(Decoder& decoder, const Inst& decoration, Word member) {
  Module& module = decoder.module();
  if (decoration.literals().size() + decoration.ids().size() + 3 > max_instruction_words)
    decoder.fail("a decoration is too long");
  Vector<Word> literals(module.arena(), 1, member);
  literals.append(decoration.literals());
  const Op op = decoration.op == Op::DecorateString ? Op::MemberDecorateString
                : decoration.op == Op::DecorateId   ? Op::MemberDecorateIdEXT
                                                    : Op::MemberDecorate;
  return module.create(op, {}, decoration.ids(), literals);
}

void spread_group(Decoder& decoder) {
  Module& module = decoder.module();
  const std::span<const Word> operands = decoder.operands();
  const bool to_members = decoder.op() == Op::GroupMemberDecorate;
  const IdEntry& group = decoder.entry(operands[0]);
  if (group.state != IdState::Group) decoder.fail_id(operands[0], "is not a decoration group");
  if (to_members && operands.size() % 2 == 0) decoder.fail("an operand is missing");

  Vector<const Inst*> decorations(module.arena());
  module.for_each_in_ring(group.annotations, [&](Value annotation) {
    const Inst& inst = module[annotation];
    if (inst.op == Op::Decorate || inst.op == Op::DecorateId || inst.op == Op::DecorateString)
      decorations.push_back(&inst);
  });
  for (size_t i = 1; i < operands.size(); i += to_members ? 2 : 1) {
    IdEntry& target = decoder.entry(operands[i]);
    if (target.state == IdState::Group) decoder.fail_id(operands[i], "is a group itself");
    if (module.size() > max_spread_decorations)
      decoder.fail("decoration groups spread to more than 4,194,304 decorations");
    for (const Inst* inst : decorations) {
      attach(decoder, operands[i],
             to_members ? as_member_decoration(decoder, *inst, operands[i + 1])
                        : module.create(inst->op, {}, inst->ids(), inst->literals()));
    }
    if (!to_members) target.flags = target.flags | group.flags;
    for (const auto [flag, decoration] : flag_decorations) {
      if (!to_members || !group.flags.has(flag)) continue;
      attach(decoder, operands[i],
             module.create(Op::MemberDecorate, {}, {}, {operands[i + 1], static_cast<Word>(decoration)}));
    }
  }
}

}  // namespace

bool is_annotation(Op op) {
  switch (op) {
    case Op::Name:
    case Op::MemberName:
    case Op::Decorate:
    case Op::DecorateId:
    case Op::DecorateString:
    case Op::MemberDecorate:
    case Op::MemberDecorateIdEXT:
    case Op::MemberDecorateString:
    case Op::DecorationGroup:
    case Op::GroupDecorate:
    case Op::GroupMemberDecorate: return true;
    default: return false;
  }
}

void read_annotation(Decoder& decoder) {
  const Op op = decoder.op();
  if (op == Op::DecorationGroup) return decoder.define_without_record(IdState::Group);
  if (op == Op::GroupDecorate || op == Op::GroupMemberDecorate) return spread_group(decoder);
  if (take_as_flag(decoder)) return;

  const std::span<const Word> operands = decoder.operands();
  // Names are the most common of all, and hold no id.
  if ((op == Op::Name || op == Op::MemberName) && ends_string(operands.back())) {
    return attach(decoder, operands[0], decoder.module().create(op, {}, {}, operands.subspan(1)));
  }
  if (op == Op::Decorate || op == Op::MemberDecorate) {
    const auto decoration = static_cast<spv::Decoration>(operands[op == Op::Decorate ? 1 : 2]);
    if (decoration == spv::Decoration::Volatile) decoder.module().features.add(Feature::HasVolatile);
    if (decoration == spv::Decoration::Invariant) decoder.module().features.add(Feature::HasInvariant);
  }
  attach(decoder, operands[0], decoder.decode_by_layout({}, 1));
}

void drop_repeated_decorations(Module& module) {
  for (Value object{1}; object.index < module.size(); ++object.index) {
    if (module.is_freed(object) || !module[object].has(Flag::Decorated)) continue;
    HashTable<const Inst*> seen(module.arena(), 0);
    module.remove_annotations_if(object, [&](const Inst& inst) {
      const Inst*& first = seen.find(hash_instruction(inst.op, {}, inst.ids(), inst.literals()),
                                     [&](const Inst* other) { return same_instruction(*other, inst); });
      if (!first) first = &inst;
      return first != &inst;
    });
  }
}

}  // namespace hone
