#include "cli/report/remarks.h"

#include "ir/source_line.h"

namespace hone::cli {

Remark remark_at(const Module& module, Value at, std::string_view kind, Explanation why) {
  auto [file, line] = source_line(module, at).value_or(SourceLine{});
  const Block* const block = module.block(at);
  return {.file = std::move(file),
          .line = line,
          .function = block ? name_of(module, block->function->declaration()) : "",
          .kind = kind,
          .reason = why.reason,
          .message = std::move(why.message)};
}

bool follows_from_spec_constants(const Module& module, Value value) {
  constexpr size_t max_values = 64;
  bool has_spec_constant = false;
  Vector<Value> values(module.arena(), 1, value);
  for (uint32_t i = 0; i < values.size(); ++i) {
    const Inst& inst = module[values[i]];
    if (info(inst.op).role == OpRole::Constant) {
      has_spec_constant |= name(inst.op).starts_with("Spec");
    } else if (effect(inst.op) == Effect::Pure && values.size() + inst.ids().size() <= max_values) {
      values.append(module.operands(inst));
    } else {
      return false;
    }
  }
  return has_spec_constant;
}

}  // namespace hone::cli
