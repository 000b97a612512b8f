// The last word on a function's debug instructions.
//
// Passes let a DebugDeclare have indices, and name any pointer or value. Only a DebugValue may be written so. And they
// leave DebugValues that tell a debugger nothing:
//
//   x = a;  x = b       =>      x = b           with no code between them
//   x = a;  ...  x = a  =>      x = a;  ...     in one block
//   x = lost            =>      (nothing)       if x never has a value
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "passes/debug/debug_values.h"

namespace hone {
namespace {

// How many earlier DebugValues of its variable each is compared with. A struct can be written in any number of parts.
constexpr unsigned max_values_compared = 8;

class DebugValueSettler {
 public:
  explicit DebugValueSettler(Function& function)
      : function_(function),
        module_(function.module()),
        numbers_(function.arena(), 64),
        instances_(function.arena(), 1),
        steps_(function.arena(), 1) {}

  void run() {
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) {
        const Inst& inst = module_[value];
        if (!is_debug(inst.op)) {
          ++moment_;
        } else if (inst.op != Op::DebugFunctionDefinition && inst.ids().size() > debug_operand::expression) {
          visit(value, inst);
        }
      }
    }
    for (const Instance& instance : instances_) drop_if_never_known(instance);
  }

 private:
  /// A source variable, in one call.
  struct Instance {
    Value variable;
    Value frame;
    uint32_t last;  // in `steps_`
    bool is_declared;
  };

  /// A DebugValue that has been kept so far.
  struct Step {
    Value debug;
    uint32_t moment;  // the same for those with no code between them
    uint32_t previous;
  };

  void visit(Value debug, const Inst& inst) {
    const Value described = module_.operands(inst)[debug_operand::described];
    if (inst.op == Op::DebugDeclare) settle_declaration(debug, inst, described);
    if (inst.has(Flag::Erased) || !can_describe_) return;
    Instance& instance = instance_of(debug, inst.id(debug_operand::variable));
    if (inst.op == Op::DebugDeclare || declared_memory(module_, debug)) {
      instance.is_declared = true;
      return;
    }
    if (!can_be_named(described)) lose_value(function_, debug);
    if (inst.has(Flag::Erased)) return;
    drop_overwritten(instance, inst);
    if (repeats(instance, debug)) return function_.erase(debug);
    steps_.push_back({debug, moment_, instance.last});
    instance.last = steps_.size() - 1;
  }

  void settle_declaration(Value debug, const Inst& inst, Value described) {
    const bool is_memory = is_pointer(module_.type(described));
    const Op op = module_.op(described);
    if (is_memory && (op == Op::Variable || op == Op::FunctionParameter) && inst.ids().size() == debug_operand::indices)
      return;
    // Front ends also declare a parameter that is a plain value, and newer ones an untyped variable.
    if (!is_memory ? op == Op::FunctionParameter : op == Op::UntypedVariableKHR) return;
    if (!can_describe_ || is_lost(module_, described) || !declared_memory(module_, debug))
      return function_.erase(debug);
    function_.rewrite(debug, Op::DebugValue, inst.ids(), {static_cast<Word>(spv::DebugOp::Value)});
    if (is_memory) function_.set_operand(debug, debug_operand::expression, deref_expression(inst));
  }

  bool is_pointer(Type type) const {
    return module_.op(type) == Op::TypePointer || module_.op(type) == Op::TypeUntypedPointerKHR;
  }

  Value deref_expression(const Inst& debug) {
    constexpr auto operation = static_cast<Word>(spv::DebugOp::Operation);
    constexpr Word deref = 0;
    const Value set = debug.id(debug_operand::set);
    const Value step = module_.extended_set(set) == ExtendedSet::ShaderDebugInfo
                           ? module_.intern(Op::DebugInfo, debug.type,
                                            {set, scalar_constant(module_, uint_type(module_), deref)}, {operation})
                           : module_.intern(Op::DebugInfo, debug.type, {set}, {operation, deref});
    return module_.intern(Op::DebugInfo, debug.type, {set, step}, {static_cast<Word>(spv::DebugOp::Expression)});
  }

  /// Few instructions may take a sampled image or a narrow number. An undefined struct would keep its type alive.
  bool can_be_named(Value value) const {
    const Inst& inst = module_[value];
    if (inst.op == Op::Undef) return module_.op(inst.type) != Op::TypeStruct && module_.op(inst.type) != Op::TypeArray;
    return inst.op != Op::SampledImage && !module_[inst.type].has(Flag::StorageOnly);
  }

  Instance& instance_of(Value debug, Value variable) {
    const Value frame = frame_of(module_, debug);
    uint32_t& number = numbers_.find(mix_hash(0, uint64_t{frame.index} << 32 | variable.index), [&](uint32_t other) {
      return instances_[other].variable == variable && instances_[other].frame == frame;
    });
    if (number == 0) {
      number = instances_.size();
      instances_.push_back({variable, frame, 0, false});
    }
    return instances_[number];
  }

  static std::span<const Value> path(const Inst& debug) { return debug.ids().subspan(debug_operand::indices); }

  /// Whether `outer` is about all that `inner` is about. An expression may pick a fragment.
  bool covers(const Inst& outer, const Inst& inner) const {
    if (path(outer).size() > path(inner).size()) return false;
    const Value expression = outer.id(debug_operand::expression);
    if (expression != inner.id(debug_operand::expression) && module_[expression].ids().size() != 1) return false;
    const auto is_same = [&](Value a, Value b) {
      return a == b || (integer_value(module_, a) && integer_value(module_, a) == integer_value(module_, b));
    };
    return std::equal(path(outer).begin(), path(outer).end(), path(inner).begin(), is_same);
  }

  void drop_overwritten(Instance& instance, const Inst& debug) {
    uint32_t* link = &instance.last;
    for (unsigned kept = 0; *link != 0 && steps_[*link].moment == moment_ && kept < max_values_compared;) {
      Step& step = steps_[*link];
      if (covers(debug, module_[step.debug])) {
        function_.erase(step.debug);
        *link = step.previous;
      } else {
        link = &step.previous;
        ++kept;
      }
    }
  }

  bool repeats(const Instance& instance, Value debug) const {
    const Value before = steps_[instance.last].debug;
    if (!before || module_.block(before) != module_.block(debug) || instance.is_declared) return false;
    const Inst& inst = module_[debug];
    return same_instruction(module_[before], inst) ||
           (says_lost(before) && says_lost(debug) && covers(module_[before], inst));
  }

  bool says_lost(Value debug) const { return is_lost(module_, module_[debug].id(debug_operand::described)); }

  void drop_if_never_known(const Instance& instance) {
    if (instance.is_declared) return;
    for (uint32_t at = instance.last; at != 0; at = steps_[at].previous) {
      if (!says_lost(steps_[at].debug)) return;
    }
    for (uint32_t at = instance.last; at != 0; at = steps_[at].previous) function_.erase(steps_[at].debug);
  }

  Function& function_;
  Module& module_;
  HashTable<uint32_t> numbers_;  // of the instances
  Vector<Instance> instances_;   // the first is not used
  Vector<Step> steps_;           // nor here
  uint32_t moment_ = 0;
  bool can_describe_ = can_describe_values(module_);
};

}  // namespace

void settle_debug_values(Function& function) { DebugValueSettler(function).run(); }

}  // namespace hone
