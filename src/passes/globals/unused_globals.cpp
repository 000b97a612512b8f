// Removes the types, constants and variables that nothing needs.
//
//   uniform sampler2D unused;  out vec4 unwritten;      =>      out vec4 unwritten;
//
// Some are needed without a use: what the application or the next stage sees, and what changes how the shader is run
// merely by being declared. Debug information keeps no variable or specialization constant alive.
#include "passes/globals/unused_globals.h"

#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "ir/value_map.h"
#include "passes/debug/debug_values.h"
#include "passes/passes.h"

namespace hone {
namespace {

bool is_counter_buffer_link(const Inst& annotation) {
  return annotation.op == Op::DecorateId && annotation.literal_as<spv::Decoration>(0) == spv::Decoration::CounterBuffer;
}

bool is_specialized(Op op) {
  return op == Op::SpecConstant || op == Op::SpecConstantTrue || op == Op::SpecConstantFalse ||
         op == Op::SpecConstantComposite || op == Op::SpecConstantOp;
}

class GlobalRemover {
 public:
  GlobalRemover(Module& module, EnumSet<GlobalKind> removable, Preserve preserve)
      : module_(module),
        removable_(removable),
        preserve_(preserve),
        named_(module),
        live_(module),
        pending_(module.arena()),
        is_live_location_(module.arena(), module.locations.size()),
        debug_uses_(module.arena()),
        counted_buffers_(module.arena()) {}

  void run() {
    for (Function* function : module_.functions()) mark_function(*function);
    for_each_global([&](Value global) {
      if (named_.contains(global) || (module_.op(global) != Op::TypeForwardPointer && is_root(global))) mark(global);
    });
    while (!pending_.empty()) {
      const Value global = pending_.pop_back();
      if (!mark_needs_if_plain(global)) mark_needs(global);
    }

    const auto is_dying = [&](Value operand) { return !module_.block(operand) && !live_.contains(operand); };
    debug_uses_.erase_if([&](Value user) { return std::ranges::none_of(module_[user].ids(), is_dying); });
    for (const Value buffer : counted_buffers_) {
      module_.note_change();
      module_.remove_annotations_if(
          buffer, [&](const Inst& inst) { return is_counter_buffer_link(inst) && !live_.contains(inst.id(0)); });
    }
    for_each_global([&](Value global) {
      const Inst& inst = module_[global];
      if (live_.contains(inst.op == Op::TypeForwardPointer ? inst.id(0) : global)) return;
      module_.erase_global(global);
      if (is_variable(inst.op)) note_fired(module_, Transformation::DeadVariables);
      if (info(inst.op).role == OpRole::Constant) note_fired(module_, Transformation::DeadConstants);
    });
    for (const Value user : debug_uses_) lose_value_with_its_type(*module_.block(user)->function, user);
  }

  Vector<Value> needed_without_use() {
    Vector<Value> needed(module_.arena());
    for_each_global([&](Value global) {
      if (is_root(global)) needed.push_back(global);
      if (module_.op(global) != Op::EntryPoint) return;
      for (const Value listed : module_[global].ids()) {
        if (matters_when_listed(listed)) needed.push_back(listed);
      }
    });
    return needed;
  }

 private:
  template <class Visit>
  void for_each_global(Visit visit) {
    for (const Vector<Value>* list : {&module_.preamble, &module_.processes, &module_.globals, &module_.epilogue}) {
      for (const Value global : *list) visit(global);
    }
  }

  GlobalKind kind_of(Value global) const {
    const Inst& inst = module_[global];
    // See strip_debug.cpp.
    if (inst.has(Flag::Localized) && !is_variable(inst.op)) return GlobalKind::Debug;
    switch (inst.op) {
      case Op::Variable:
      case Op::UntypedVariableKHR:
        return inst.has(Flag::Localized) ? GlobalKind::LocalizedVariable : GlobalKind::Variable;
      case Op::Undef: return GlobalKind::Constant;
      case Op::String:
      case Op::Source:
      case Op::SourceContinued:
      case Op::SourceExtension:
      case Op::ModuleProcessed:
      case Op::DebugInfo: return GlobalKind::Debug;
      case Op::ExtInstImport:
        return is_debug_info(module_.extended_set(global)) ? GlobalKind::Debug : GlobalKind::Other;
      default:
        return info(inst.op).role == OpRole::Type       ? GlobalKind::DataType
               : info(inst.op).role == OpRole::Constant ? GlobalKind::Constant
                                                        : GlobalKind::Other;
    }
  }

  bool is_root(Value global) const {
    const GlobalKind kind = kind_of(global);
    if (!removable_.has(kind)) return true;
    if (!module_[global].has(Flag::Decorated) || kind == GlobalKind::DataType) return false;
    if (is_exported(module_, global)) return true;
    if (kind == GlobalKind::Constant) {
      // WorkgroupSize overrides the entry point's LocalSize.
      return built_in(module_, global) ||
             (preserve_.spec_constants && has_decoration(module_, global, spv::Decoration::SpecId));
    }
    const auto is_bound = [&] {
      return has_decoration(module_, global, spv::Decoration::Binding) ||
             has_decoration(module_, global, spv::Decoration::DescriptorSet);
    };
    return (preserve_.bindings && is_bound()) || is_payload_by_location(global);
  }

  bool is_payload_by_location(Value variable) const {
    if (!module_.has(Feature::PayloadsByLocation) || !is_variable(module_.op(variable))) return false;
    const auto storage = module_[variable].literal_as<spv::StorageClass>(0);
    return storage == spv::StorageClass::RayPayloadKHR || storage == spv::StorageClass::CallableDataKHR ||
           storage == spv::StorageClass::IncomingRayPayloadKHR || storage == spv::StorageClass::IncomingCallableDataKHR;
  }

  /// Whether listing the variable in an entry point has an effect, even if no code uses it.
  bool matters_when_listed(Value variable) const {
    const Inst& inst = module_[variable];
    if (preserve_.interface_variables || !is_variable(inst.op)) return true;
    const auto storage = inst.literal_as<spv::StorageClass>(0);
    if (storage != spv::StorageClass::Input) return storage == spv::StorageClass::Output;
    // These make a fragment shader run for each sample, or pass a value through a geometry shader.
    const std::optional<spv::BuiltIn> which = built_in(module_, variable);
    const Type block = without_arrays(module_, pointee(module_, inst.type));
    const auto has = [&](spv::Decoration decoration) {
      return has_decoration(module_, variable, decoration) || any_member_has(module_, block, decoration);
    };
    return which == spv::BuiltIn::SampleId || which == spv::BuiltIn::SamplePosition || has(spv::Decoration::Sample) ||
           has(spv::Decoration::PassthroughNV);
  }

  void mark(Value value) {
    if (!module_.block(value) && live_.insert(value)) pending_.push_back(value);
  }

  void mark_function(const Function& function) {
    mark(function.declaration());
    for (const Value parameter : function.parameters()) mark_needs(parameter);
    for (const Block* block : function.blocks()) {
      mark_annotations(block->label);
      for (const Value value : function.instructions(block)) {
        const Inst& inst = module_[value];
        if (is_debug(inst.op) || inst.has(Flag::Decorated)) {
          mark_needs(value);
          continue;
        }
        // The same, for the common case.
        named_.insert(inst.type);
        mark_location(module_.location(value));
        module_.for_each_operand_or_none(inst, [&](Value operand) { named_.insert(operand); });
      }
    }
  }

  /// Most globals are numbers, and need only their type.
  bool mark_needs_if_plain(Value global) {
    const Inst& inst = module_[global];
    if (!inst.ids().empty() || inst.has(Flag::Decorated) || module_.location(global) != 0) return false;
    mark(inst.type);
    return true;
  }

  void mark_needs(Value value) {
    const Inst& inst = module_[value];
    mark(inst.type);
    mark_annotations(value);
    mark_location(module_.location(value));
    if (inst.op == Op::EntryPoint) {
      for (const Value variable : inst.ids()) {
        if (matters_when_listed(variable)) mark(variable);
      }
      return;
    }
    const bool is_weak = is_debug(inst.op) || (inst.op == Op::DebugInfo && !module_.block(value));
    if (is_debug(inst.op)) debug_uses_.push_back(value);
    // Elsewhere, as in the length of an array, nothing could stand for a constant that is lost.
    const bool gives_a_value = inst.op == Op::DebugValue || is_debug_global(inst, spv::DebugOp::GlobalVariable);
    module_.for_each_operand(inst, [&](Value operand, uint32_t /*position*/) {
      if (live_.contains(operand)) return;
      const Op op = module_.op(operand);
      if (!is_weak || !(is_variable(op) || (gives_a_value && is_specialized(op)))) mark(operand);
    });
  }

  void mark_annotations(Value value) {
    if (!module_[value].has(Flag::Decorated)) return;
    module_.for_each_annotation(value, [&](Value annotation) {
      const Inst& inst = module_[annotation];
      if (is_counter_buffer_link(inst)) return counted_buffers_.push_back(value);
      for (const Value operand : inst.ids()) mark(operand);
    });
  }

  void mark_location(LocationId id) {
    if (id == 0 || std::exchange(is_live_location_[id], true)) return;
    module_.locations[id].for_each_value([&](Value value) { mark(value); });
    mark(module_.debug_import);
    mark(module_.debug_void);
  }

  Module& module_;
  EnumSet<GlobalKind> removable_;
  Preserve preserve_;
  ValueSet named_;  // by code, whether global or not
  ValueSet live_;
  Vector<Value> pending_;
  Vector<bool> is_live_location_;
  Vector<Value> debug_uses_;       // debug instructions in functions
  Vector<Value> counted_buffers_;  // HLSL buffers that name their counter, which goes if no code uses it
};

}  // namespace

Vector<Value> globals_needed_without_use(Module& module, Preserve preserve) {
  using enum GlobalKind;
  return GlobalRemover(module, {DataType, Constant, Variable, LocalizedVariable}, preserve).needed_without_use();
}

void remove_unused_globals(Module& module, EnumSet<GlobalKind> removable, Preserve preserve) {
  module.sweep_globals();
  GlobalRemover(module, removable, preserve).run();
  module.sweep_globals();
}

}  // namespace hone
