#include "binary/forward_references.h"

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {
namespace {

class OpcodeChooser {
 public:
  explicit OpcodeChooser(Module& module) : module_(module), written_(module), nonsemantic_sets_(module) {}

  bool run() {
    for (const Value value : module_.preamble) {
      written_.insert(value);
      if (module_.op(value) != Op::ExtInstImport) continue;
      const ExtendedSet set = module_.extended_set(value);
      if (set == ExtendedSet::ShaderDebugInfo || set == ExtendedSet::NonSemantic) nonsemantic_sets_.insert(value);
    }
    for (const Value value : module_.globals) visit(value);
    for (const Function* function : module_.functions()) {
      written_.insert(function->declaration());
      for (const Block* block : function->blocks()) {
        for (const Value value : function->instructions(block)) visit(value);
      }
    }
    for (const Value value : module_.epilogue) visit(value);
    return has_any_;
  }

 private:
  void visit(Value value) {
    const Inst& inst = module_[value];
    if (is_extended(inst.op) && !is_debug(inst.op) && nonsemantic_sets_.contains(inst.id(0))) {
      const auto comes_later = [&](Value operand) { return !module_.block(operand) && !written_.contains(operand); };
      const bool refers_ahead = std::ranges::any_of(module_.operands(inst), comes_later);
      if (refers_ahead != (inst.op == Op::ExtInstWithForwardRefsKHR)) {
        module_.rewrite(value, refers_ahead ? Op::ExtInstWithForwardRefsKHR : Op::ExtInst, inst.ids(), inst.literals());
        module_.note_change();
      }
      has_any_ |= refers_ahead;
    }
    written_.insert(value);
  }

  Module& module_;
  ValueSet written_;
  ValueSet nonsemantic_sets_;
  bool has_any_ = false;
};

}  // namespace

bool choose_extended_opcodes(Module& module) { return OpcodeChooser(module).run(); }

}  // namespace hone
