#include "passes/debug/localized_declarations.h"

#include "passes/debug/debug_values.h"

namespace hone {
namespace {

/// The positions among the ids of a DebugGlobalVariable. The OpenCL set has literals for line, column and flags.
struct GlobalVariableLayout {
  explicit GlobalVariableLayout(const Inst& inst)
      : has_literals(inst.literals().size() > 1), linkage_name(has_literals ? 5 : 7), variable(linkage_name + 1) {}

  bool has_literals;
  size_t linkage_name;  // what comes before is the same in a DebugLocalVariable
  size_t variable;      // the flags follow
};

/// A location in the function's own code, as opposed to what was inlined.
LocationId outermost_location(const Function& function) {
  const Module& module = function.module();
  for (const Block* block : function.blocks()) {
    for (const Value value : function.instructions(block)) {
      const Location& location = module.locations[module.location(value)];
      if (location.scope && !location.inlined_at) return module.location(value);
    }
  }
  return 0;
}

}  // namespace

LocalizedDeclarations::LocalizedDeclarations(Module& module) : module_(module), descriptions_(module) {
  for (const Value global : module.globals) {
    const Inst& inst = module[global];
    if (!is_debug_global(inst, spv::DebugOp::GlobalVariable) || inst.id(0) != module.debug_import) continue;
    const GlobalVariableLayout layout(inst);
    if (inst.ids().size() > layout.variable + (layout.has_literals ? 0 : 1))
      descriptions_.set(inst.id(layout.variable), global);
  }
}

void LocalizedDeclarations::declare(Function& function, Value global, Value local) {
  if (!descriptions_[global]) return;
  const Inst& description = module_[descriptions_[global]];
  if (is_debug_global(description, spv::DebugOp::GlobalVariable)) descriptions_.set(global, local_twin(description));
  if (std::exchange(function_, &function) != &function) {
    start_ = function.body(function.entry());
    location_ = outermost_location(function);
  }
  const Value set = module_.debug_import;
  const Value expression =
      module_.intern(Op::DebugInfo, description.type, {set}, {static_cast<Word>(spv::DebugOp::Expression)});
  const Value declaration =
      module_.create(Op::DebugDeclare, description.type, {set, descriptions_[global], local, expression},
                     {static_cast<Word>(spv::DebugOp::Declare)});
  function.insert(start_, declaration);
  module_.set_location(declaration, location_);
}

Value LocalizedDeclarations::local_twin(const Inst& global) {
  const GlobalVariableLayout layout(global);
  Vector<Value> ids(module_.arena());
  ids.assign(global.ids().first(layout.linkage_name));
  if (!layout.has_literals) ids.push_back(global.id(layout.variable + 1));
  const Value twin = module_.create(Op::DebugInfo, global.type, ids, global.literals());
  module_.literals_to_fill(twin)[0] = static_cast<Word>(spv::DebugOp::LocalVariable);
  module_.add_global(twin);
  return twin;
}

}  // namespace hone
