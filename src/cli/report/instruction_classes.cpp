#include "cli/report/instruction_classes.h"

#include <algorithm>
#include <map>

#include "grammar/operand_walk.h"
#include "ir/effects.h"

namespace hone::cli {
namespace {

InstructionClass classify(Op op) {
  using enum InstructionClass;
  const auto is_within = [&](Op first, Op last) { return op >= first && op <= last; };
  const auto is_any = [&](std::initializer_list<Op> ops) { return std::ranges::count(ops, op) != 0; };
  // Extensions scatter a family over the numbers, but keep to its name.
  const auto name_has = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return name(op).find(part) != std::string_view::npos; });
  };
  if (is_terminator(op) || is_within(Op::Phi, Op::Label) || is_within(Op::Function, Op::FunctionCall) ||
      op == Op::DemoteToHelperInvocation) {
    return Control;
  }
  if (name_has({"Atomic", "Barrier", "Group", "Subgroup", "Interlock"})) return Synchronization;
  if (name_has({"Image"})) return Image;
  if (name_has({"Variable", "Load", "Store", "Vload", "Vstore", "AccessChain", "CopyMemory", "ArrayLength"}))
    return Memory;
  if (is_within(Op::VectorExtractDynamic, Op::Transpose) ||
      is_any({Op::CopyLogical, Op::CompositeConstructReplicateEXT}))
    return Composite;
  const bool computes = effect(op) == Effect::Pure || effect(op) == Effect::Derivative;
  return computes || info(op).group == OpGroup::Glsl || name_has({"MulAdd"}) ? Arithmetic : Other;
}

InstructionClass class_of(std::optional<Op> op) {
  static const auto table = [] {
    std::array<InstructionClass, op_count> classes{};
    for (size_t i = 0; i < classes.size(); ++i) classes[i] = classify(static_cast<Op>(i));
    return classes;
  }();
  return op ? table[static_cast<size_t>(*op)] : InstructionClass::Other;
}

}  // namespace

ClassCounts count_by_class(std::span<const uint32_t> words) {
  ClassCounts counts{};
  std::map<Word, ExtendedSet> sets;  // by id
  bool in_function = false;
  for (size_t at = header_words; at < words.size();) {
    const size_t length = words[at] >> 16;
    if (length == 0 || length > words.size() - at) break;
    std::optional<Op> op = core_op(words[at] & 0xFFFF);
    const std::span<const Word> operands = words.subspan(at + 1, length - 1);
    at += length;

    if (op == Op::ExtInstImport && !operands.empty())
      sets[operands[0]] = extended_set_named(decode_string(operands.subspan(1)));
    in_function |= op == Op::Function;
    if (!in_function || op == Op::Line || op == Op::NoLine) continue;
    in_function = op != Op::FunctionEnd;
    const bool is_extended = (op == Op::ExtInst || op == Op::ExtInstWithForwardRefsKHR) && operands.size() > 3;
    if (const auto set = is_extended ? sets.find(operands[2]) : sets.end(); set != sets.end()) {
      if (is_debug_info(set->second)) continue;
      op = flattened_op(set->second, operands[3]);
    }
    ++counts[static_cast<size_t>(class_of(op))];
  }
  return counts;
}

}  // namespace hone::cli
