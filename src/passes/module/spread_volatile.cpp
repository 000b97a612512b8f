// Marks as volatile the built-ins that can change while a shader runs, as Vulkan demands.
//
//   %size = Variable BuiltIn SubgroupSize   =>   %size = Variable BuiltIn SubgroupSize Volatile
//
// The Vulkan memory model has no such decoration, so there each load gets the memory operand instead.
#include "analysis/call_graph.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/preamble.h"
#include "ir/value_map.h"
#include "passes/module/conversions.h"

namespace hone {
namespace {

/// What changes a built-in.
enum class Upheaval : uint8_t { Demotion, ReportedHit, Rescheduling };
using Upheavals = EnumSet<Upheaval>;

Upheavals upheavals_in(spv::ExecutionModel model, Word version) {
  using enum spv::ExecutionModel;
  switch (model) {
    case Fragment: return version >= spirv_version(1, 6) ? Upheavals{Upheaval::Demotion} : Upheavals{};
    case IntersectionKHR: return {Upheaval::ReportedHit, Upheaval::Rescheduling};
    case RayGenerationKHR:
    case ClosestHitKHR:
    case MissKHR:
    case CallableKHR: return {Upheaval::Rescheduling};
    default: return {};
  }
}

Upheavals upheavals_for(spv::BuiltIn which) {
  using enum spv::BuiltIn;
  switch (which) {
    case HelperInvocation: return {Upheaval::Demotion};
    case RayTmaxKHR: return {Upheaval::ReportedHit};
    default: return tells_placement(which) ? Upheavals{Upheaval::Rescheduling} : Upheavals{};
  }
}

class VolatileSpreader {
 public:
  explicit VolatileSpreader(Module& module)
      : module_(module),
        marks_loads_(module[memory_model(module)].literal_as<spv::MemoryModel>(1) == spv::MemoryModel::Vulkan) {}

  void run() {
    bool has_work = false;
    for (const Value value : module_.preamble) {
      const Inst& inst = module_[value];
      if (inst.op != Op::EntryPoint) continue;
      const Upheavals upheavals = upheavals_in(inst.literal_as<spv::ExecutionModel>(0), module_.version);
      expose(inst.id(0), upheavals);
      for (const Value variable : inst.ids().subspan(1)) {
        const std::optional<spv::BuiltIn> which = built_in(module_, variable);
        if (!which || !upheavals.has_any(upheavals_for(*which))) continue;
        variables_.set(variable, variable);
        has_work = true;
      }
    }
    if (!has_work) return;
    const CallGraph graph(module_);
    for (Function* function : reversed(graph.callees_first())) visit(*function);
  }

 private:
  void expose(Value function, Upheavals upheavals) { exposures_.set(function, exposures_[function] | upheavals); }

  void visit(Function& function) {
    const Upheavals upheavals = exposures_[function.declaration()];
    if (upheavals.empty()) return;
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) {
        const Inst& inst = module_[value];
        if (inst.op == Op::FunctionCall) expose(inst.id(0), upheavals);
        if (inst.op != Op::Load && inst.op != Op::CopyObject && !is_access_chain(inst.op)) continue;
        const Value variable = variables_[module_.operand(value, 0)];
        if (!variable) continue;
        if (inst.op != Op::Load) {
          variables_.set(value, variable);
        } else if (upheavals.has_any(upheavals_for(*built_in(module_, variable)))) {
          make_volatile(function, value, variable);
        }
      }
    }
  }

  void make_volatile(Function& function, Value load, Value variable) {
    const Inst& inst = module_[load];
    if (!inst.literals().empty() && has_bit(inst.literal(0), spv::MemoryAccess::Volatile)) return;
    function.set_flags(load, inst.flags | Flags{Flag::Volatile});
    if (marks_loads_) {
      Vector<Word> literals(module_.arena());
      literals.assign(inst.literals());
      if (literals.empty()) literals.push_back(0);
      literals.front() |= static_cast<Word>(spv::MemoryAccess::Volatile);
      function.rewrite(load, Op::Load, inst.ids(), literals);
    } else if (!has_decoration(module_, variable, spv::Decoration::Volatile)) {
      decorate(module_, variable, spv::Decoration::Volatile);
      module_.note_change();
    }
  }

  Module& module_;
  bool marks_loads_;
  ValueMap<Upheavals> exposures_{module_};  // of each function, from the entry points that reach it
  ValueMap<Value> variables_{module_};      // the built-in behind a pointer, if some entry point needs that volatile
};

}  // namespace

void spread_volatile_semantics(Module& module, const Request& /*request*/) { VolatileSpreader(module).run(); }

}  // namespace hone
