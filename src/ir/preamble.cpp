#include "ir/preamble.h"

#include "grammar/operand_walk.h"

namespace hone {
namespace {

/// The kinds of declaration come in this order.
int preamble_rank(Op op) {
  return op == Op::Capability ? 0 : op == Op::Extension ? 1 : op == Op::ExtInstImport ? 2 : 3;
}

Value add_to_preamble(Module& module, Op op, Literals literals) {
  const Value added = module.create(op, {}, {}, literals);
  Vector<Value>& preamble = module.preamble;
  preamble.push_back(added);
  const auto comes_later = [&](Value other) { return preamble_rank(module.op(other)) > preamble_rank(op); };
  std::rotate(std::find_if(preamble.begin(), preamble.end() - 1, comes_later), preamble.end() - 1, preamble.end());
  module.note_change();
  return added;
}

Value add_named_to_preamble(Module& module, Op op, std::string_view name) {
  Vector<Word> words(module.arena(), name.size() / 4 + 1);
  for (size_t i = 0; i < name.size(); ++i) words[i / 4] |= Word{static_cast<uint8_t>(name[i])} << i % 4 * 8;
  return add_to_preamble(module, op, words);
}

}  // namespace

bool has_capability(const Module& module, spv::Capability capability) {
  return std::ranges::any_of(module.preamble, [&](Value value) {
    return module.op(value) == Op::Capability && module[value].literal_as<spv::Capability>(0) == capability;
  });
}

bool has_extension(const Module& module, std::string_view name) {
  return std::ranges::any_of(module.preamble, [&](Value value) {
    return module.op(value) == Op::Extension && decode_string(module[value].literals()) == name;
  });
}

void add_capability(Module& module, spv::Capability capability) {
  if (!has_capability(module, capability)) add_to_preamble(module, Op::Capability, {static_cast<Word>(capability)});
}

void add_extension(Module& module, std::string_view name) {
  if (!has_extension(module, name)) add_named_to_preamble(module, Op::Extension, name);
}

void import_glsl(Module& module) {
  if (!module.glsl_import) module.glsl_import = add_named_to_preamble(module, Op::ExtInstImport, "GLSL.std.450");
}

Value memory_model(const Module& module) {
  return *std::ranges::find_if(module.preamble, [&](Value value) { return module.op(value) == Op::MemoryModel; });
}

}  // namespace hone
