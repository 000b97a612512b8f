// Removes the instructions of every NonSemantic set, and the decorations that only HLSL's reflection reads, with the
// extensions that a driver would need for them. Names, strings, OpLine and OpenCL.DebugInfo.100 stay.
//
//   x = a + b;  DebugPrintf("%f", x);      =>      x = a + b;
//
// By definition, nothing that has a meaning can use the result of such an instruction.
#include "binary/forward_references.h"
#include "grammar/operand_walk.h"
#include "ir/effects.h"
#include "ir/preamble.h"
#include "passes/debug/conversions.h"
#include "passes/debug/nonsemantic_extensions.h"

namespace hone {
namespace {

void erase_extension(Module& module, std::string_view name) {
  for (const Value value : module.preamble) {
    const Inst& inst = module[value];
    if (inst.op == Op::Extension && !inst.has(Flag::Erased) && decode_string(inst.literals()) == name)
      module.erase_global(value);
  }
}

bool is_for_reflection(const Inst& annotation) {
  const bool is_on_member = annotation.op == Op::MemberDecorateString;
  if (!is_on_member && annotation.op != Op::DecorateString && annotation.op != Op::DecorateId) return false;
  const auto decoration = annotation.literal_as<spv::Decoration>(is_on_member ? 1 : 0);
  return decoration == spv::Decoration::UserSemantic || decoration == spv::Decoration::UserTypeGOOGLE ||
         decoration == spv::Decoration::CounterBuffer;
}

void strip_reflection(Module& module) {
  bool has_other_strings = false;
  for (Value value{1}; value.index < module.size(); ++value.index) {
    if (module.is_freed(value) || !module[value].has(Flag::Decorated)) continue;
    module.remove_annotations_if(value, [&](const Inst& annotation) {
      if (is_for_reflection(annotation)) return true;
      has_other_strings |= annotation.op == Op::DecorateString || annotation.op == Op::MemberDecorateString;
      return false;
    });
  }
  erase_extension(module, "SPV_GOOGLE_user_type");
  // Before SPIR-V 1.4, either of these permits a string in a decoration.
  const bool declares_strings = has_extension(module, "SPV_GOOGLE_decorate_string");
  if (!has_other_strings) erase_extension(module, "SPV_GOOGLE_decorate_string");
  if (!has_other_strings || declares_strings || module.version >= spirv_version(1, 4))
    erase_extension(module, "SPV_GOOGLE_hlsl_functionality1");
}

class NonSemanticStripper {
 public:
  explicit NonSemanticStripper(Module& module) : module_(module) {}

  void run() {
    bool has_any = false;
    for (const Value value : module_.preamble) {
      if (module_.op(value) != Op::ExtInstImport || !is_nonsemantic_set(module_, value)) continue;
      module_.erase_global(value);
      has_any = true;
    }
    if (!has_any) return;
    if (is_erased(module_.debug_import)) forget_scopes();
    for_each_instruction([&](Value value) {
      const Inst& inst = module_[value];
      if (!is_extended(inst.op) || !is_erased(inst.id(0))) return;
      module_.block(value) ? module_.block(value)->function->erase(value) : module_.erase_global(value);
    });
    for_each_instruction([&](Value value) { require_complete(value); });
    for (Location& location : module_.locations) location.for_each_value([&](Value part) { require_kept(part); });
    for (Function* function : module_.functions()) function->sweep();
  }

 private:
  bool is_erased(Value value) const { return module_[value].has(Flag::Erased); }

  template <class Visit>
  void for_each_instruction(Visit visit) {
    for (const Vector<Value>* list : {&module_.preamble, &module_.globals, &module_.epilogue}) {
      for (const Value value : *list) visit(value);
    }
    for (const Function* function : module_.functions()) {
      for (const Value parameter : function->parameters()) visit(parameter);
      visit(function->declaration());
      for (const Block* block : function->blocks()) {
        for (const Value value : function->instructions(block)) visit(value);
      }
    }
  }

  void forget_scopes() {
    for (Location& location : module_.locations) {
      location.debug_line = {};
      location.scope = location.inlined_at = {};
    }
  }

  void require_complete(Value value) const {
    if (is_erased(value)) return;
    for (const Value operand : module_.operands(value)) require_kept(operand);
    module_.for_each_annotation(value, [&](Value annotation) {
      for (const Value operand : module_[annotation].ids()) require_kept(operand);
    });
  }

  void require_kept(Value operand) const {
    if (module_.is_freed(operand) || !is_erased(operand)) return;
    throw InputError("id %" + std::to_string(module_.source_id(operand)) +
                     " is non-semantic, and an instruction that is not uses it");
  }

  Module& module_;
};

}  // namespace

bool is_nonsemantic_set(const Module& module, Value import) {
  const ExtendedSet set = module.extended_set(import);
  return set == ExtendedSet::ShaderDebugInfo || set == ExtendedSet::NonSemantic;
}

void erase_idle_nonsemantic_extensions(Module& module) {
  const auto needs_them = [&](Value value) {
    return module.op(value) == Op::ExtInstImport && !module[value].has(Flag::Erased) &&
           is_nonsemantic_set(module, value);
  };
  if (std::ranges::any_of(module.preamble, needs_them)) return;
  erase_extension(module, "SPV_KHR_non_semantic_info");
  erase_extension(module, forward_references_extension);
}

void strip_nonsemantic(Module& module, const Request& /*request*/) {
  module.sweep_globals();
  strip_reflection(module);
  NonSemanticStripper(module).run();
  erase_idle_nonsemantic_extensions(module);
  module.note_change();
  module.sweep_globals();
  // A second set of debug information may be left.
  for (const Value value : module.preamble) {
    const bool is_debug_set = module.op(value) == Op::ExtInstImport && is_debug_info(module.extended_set(value));
    if (is_debug_set && !module.debug_import) module.debug_import = value;
  }
}

void fix_opextinst_opcodes(Module& module, const Request& /*request*/) {
  module.sweep_globals();
  if (choose_extended_opcodes(module)) return add_extension(module, forward_references_extension);
  erase_extension(module, forward_references_extension);
  module.sweep_globals();
}

}  // namespace hone
