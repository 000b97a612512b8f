// Conversions that only switch something on or off. They come first, so that the passes obey the new setting.
//
//   function f DontInline      =>      function f
#include "grammar/operand_walk.h"
#include "ir/preamble.h"
#include "ir/value_map.h"
#include "passes/module/conversions.h"

namespace hone {
namespace {

constexpr std::string_view reconvergence_extension = "SPV_KHR_maximal_reconvergence";
constexpr auto reconvergence_mode = static_cast<Word>(spv::ExecutionMode::MaximallyReconvergesKHR);

bool asks_for_reconvergence(const Inst& inst) {
  return inst.op == Op::ExecutionMode && inst.literal(0) == reconvergence_mode;
}

void add_maximal_reconvergence(Module& module) {
  if (!module.has(Feature::Structured)) throw InputError("maximal reconvergence is for shaders, and this is a kernel");
  ValueSet has_mode(module);
  for (const Value value : module.preamble) {
    if (asks_for_reconvergence(module[value])) has_mode.insert(module[value].id(0));
  }
  Vector<Value> modes(module.arena());
  uint32_t end_of_modes = 0;
  for (uint32_t i = 0; i < module.preamble.size(); ++i) {
    const Inst& inst = module[module.preamble[i]];
    if (inst.op == Op::EntryPoint || inst.op == Op::ExecutionMode || inst.op == Op::ExecutionModeId)
      end_of_modes = i + 1;
    if (inst.op == Op::EntryPoint && has_mode.insert(inst.id(0)))
      modes.push_back(module.create(Op::ExecutionMode, {}, {inst.id(0)}, {reconvergence_mode}));
  }
  if (modes.empty()) return;
  module.preamble.append(modes);
  std::rotate(module.preamble.begin() + end_of_modes, module.preamble.end() - modes.size(), module.preamble.end());
  module.note_change();
  add_extension(module, reconvergence_extension);
}

void remove_maximal_reconvergence(Module& module) {
  for (const Value value : module.preamble) {
    const Inst& inst = module[value];
    const bool is_extension = inst.op == Op::Extension && decode_string(inst.literals()) == reconvergence_extension;
    if (is_extension || asks_for_reconvergence(inst)) module.erase_global(value);
  }
  module.sweep_globals();
}

}  // namespace

void check_reconvergence_change(std::string_view value) {
  if (value != "add" && value != "remove")
    throw InputError("--modify-maximal-reconvergence takes add or remove, not '" + std::string(value) + "'");
}

void modify_maximal_reconvergence(Module& module, const Request& request) {
  request.value == "add" ? add_maximal_reconvergence(module) : remove_maximal_reconvergence(module);
}

void remove_dont_inline(Module& module, const Request& /*request*/) {
  for (const Function* function : module.functions()) {
    Word& control = module.literals_to_fill(function->declaration()).front();
    if (!has_bit(control, spv::FunctionControl::DontInline)) continue;
    control -= static_cast<Word>(spv::FunctionControl::DontInline);
    module.note_change();
  }
}

}  // namespace hone
