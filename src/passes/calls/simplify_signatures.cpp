// Passes values in place of pointers to locals, and drops the parameters and results that nothing uses.
//
//   void f(T* in, T* out, T* both, T idle) { body }     f(&a, &b, &c, d);
//   =>
//   {T, T} f(T x, T z) { T in = x, out, both = z; body; return {out, both}; }     {b, c} = f(a, c);
//
// The parameter itself becomes the local, and promotion does the rest on both sides. While the call runs, only the
// callee's parameters can reach the caller's locals, so copying in and out shows only if two of them overlap. A pointer
// to any other memory stays: the callee or another invocation may have a second way to it.
//
// Callees go first, so that a pointer that was only passed on is then just loaded and stored.
#include <optional>

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "ir/speculation.h"
#include "passes/calls/call_sites.h"
#include "passes/calls/parameter_uses.h"
#include "passes/debug/debug_values.h"
#include "passes/debug/declarations.h"
#include "passes/passes.h"

namespace hone {
namespace {

constexpr unsigned max_passed_scalars = 64;  // beyond that, a copy costs more than the accesses that it saves

/// Makes each function type only once, as SPIR-V demands, and each struct of results too.
class SignatureTypes {
 public:
  explicit SignatureTypes(Module& module) : module_(module), table_(module.arena(), module.functions().size()) {
    for (const Value global : module.globals) {
      if (module.op(global) == Op::TypeFunction) slot(Op::TypeFunction, module[global].ids()) = global;
    }
  }

  Type get(Op op, Ids parts) {
    Type& type = slot(op, parts);
    if (!type) {
      type = module_.create(op, {}, parts);
      module_.add_global(type);
    }
    return type;
  }

  Type pack(Ids results) {
    if (results.empty()) return module_.intern(Op::TypeVoid, {});
    return results.size() == 1 ? results[0] : get(Op::TypeStruct, results);
  }

 private:
  Type& slot(Op op, Ids parts) {
    return table_.find(hash_instruction(op, {}, parts, {}), [&](Type type) {
      return module_.op(type) == op && same_operands<Value>(module_[type].ids(), parts);
    });
  }

  Module& module_;
  HashTable<Type> table_;
};

class SignatureEditor {
 public:
  SignatureEditor(Function& function, const CallSites& sites)
      : function_(function),
        module_(function.module()),
        sites_(sites),
        uses_(function),
        old_result_(module_.type(function.declaration())),
        passings_(function.arena()),
        results_(function.arena()) {}

  /// Returns whether there is anything to change.
  bool plan() {
    const bool can_change_result = !module_[function_.declaration()].has(Flag::Decorated) &&
                                   returns_what_it_declares() && (!has_old_result() || can_phi(module_, old_result_));
    keeps_result_ = has_old_result() && (sites_[function_].result_is_used || !can_change_result);
    if (keeps_result_) results_.push_back(old_result_);
    const bool can_add_results = can_change_result && (!keeps_result_ || can_be_member(old_result_));
    const bool can_copy = can_copy_in_and_out();

    changes_result_ = has_old_result() && !keeps_result_;
    bool changes_parameters = false;
    for (uint32_t i = 0; i < uses_.parameters.size(); ++i) {
      const Value parameter = function_.parameters()[i];
      const ParameterUse& use = uses_.parameters[i];
      Passing passing{.stays = use.is_used};
      if (use.is_used && can_copy && fits_in_a_value(parameter, use) && (can_add_results || !use.is_written)) {
        passing = {.copies_in = use.needs_input, .copies_out = use.is_written, .becomes_local = true};
      }
      if (passing.copies_out) results_.push_back(pointee(module_, module_.type(parameter)));
      passings_.push_back(passing);
      changes_result_ |= passing.copies_out;
      changes_parameters |= !passing.stays;
    }
    return changes_result_ || changes_parameters;
  }

  void apply(SignatureTypes& types) {
    new_result_ = changes_result_ ? types.pack(results_) : old_result_;
    sites_.for_each_call_of(function_, [&](Value call) { edit_call(call); });
    if (changes_result_) edit_returns();
    edit_parameters();

    const Value declaration = function_.declaration();
    Vector<Type> parts(function_.arena(), 1, new_result_);
    for (const Value parameter : function_.parameters()) parts.push_back(module_.type(parameter));
    function_.set_type(declaration, new_result_);
    function_.set_operand(declaration, 0, types.get(Op::TypeFunction, parts));
    if (changes_result_) function_.set_flags(declaration, module_[declaration].flags - Flags{Flag::RelaxedPrecision});
    note_fired(module_, Transformation::SimplifySignatures);
  }

 private:
  struct Passing {
    bool stays = false;
    bool copies_in = false;
    bool copies_out = false;
    bool becomes_local = false;
  };

  bool has_old_result() const { return module_.op(old_result_) != Op::TypeVoid; }

  bool returns_what_it_declares() const {
    return std::ranges::all_of(function_.blocks(), [&](const Block* block) {
      const Inst& inst = module_[function_.terminator(block)];
      return inst.op == Op::ReturnValue ? module_.type(module_.operand(function_.terminator(block), 0)) == old_result_
                                        : inst.op != Op::Return || !has_old_result();
    });
  }

  bool is_local_pointer(Value value) const {
    return is_pointer_to(module_, module_.type(value), spv::StorageClass::Function);
  }

  bool can_copy_in_and_out() const {
    // Where pointers are numbers, any memory can hold the address of a local.
    if (module_.has(Feature::PhysicalPointers) || !module_.has(Feature::Structured)) return false;
    if (!sites_[function_].arguments_overlap) return true;
    for (uint32_t i = 0; i < uses_.parameters.size(); ++i) {
      const ParameterUse& use = uses_.parameters[i];
      if (is_local_pointer(function_.parameters()[i]) && (use.is_written || use.escapes)) return false;
    }
    return true;
  }

  /// An interface block may not lie in a struct, and an address in a variable needs a decoration.
  bool can_be_member(Type type) const {
    const Type element = without_arrays(module_, type);
    return can_phi(module_, type) && module_.op(element) != Op::TypePointer &&
           module_.op(element) != Op::TypeUntypedPointerKHR &&
           !has_decoration(module_, element, spv::Decoration::Block) &&
           !has_decoration(module_, element, spv::Decoration::BufferBlock) &&
           !any_member_has(module_, element, spv::Decoration::BuiltIn);
  }

  bool fits_in_a_value(Value parameter, const ParameterUse& use) const {
    const Inst& inst = module_[parameter];
    const Type type = pointee(module_, inst.type);
    return is_local_pointer(parameter) && !use.escapes && !use.is_dynamic &&
           !inst.flags.has_any({Flag::Decorated, Flag::Volatile}) && can_be_member(type) &&
           scalar_count(module_, type) <= max_passed_scalars;
  }

  void edit_call(Value call) {
    Function& caller = *module_.block(call)->function;
    Builder builder = Builder::before(caller, call);
    const std::span<const Value> arguments = module_.operands(call).subspan(1);
    Vector<Value> operands(function_.arena(), 1, function_.declaration());
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      if (passings_[i].stays) operands.push_back(arguments[i]);
      if (passings_[i].copies_in) operands.push_back(builder.load(arguments[i]));
      if (passings_[i].copies_in && passings_[i].copies_out) keep_precision_of(arguments[i], function_.parameters()[i]);
    }
    if (!changes_result_) return caller.rewrite(call, Op::FunctionCall, operands);

    const Value packed = builder.emit(Op::FunctionCall, new_result_, operands);
    Word next = 0;
    const auto unpack = [&] { return results_.size() == 1 ? packed : builder.extract(packed, next++); };
    const Value result = keeps_result_ ? unpack() : Value{};
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      if (passings_[i].copies_out) builder.store(arguments[i], unpack());
    }
    if (!has_old_result()) return caller.erase(call);
    if (result) caller.set_flags(result, module_[call].flags & Flags{Flag::RelaxedPrecision});
    // Debug information may still name a result that has gone.
    caller.replace(call, result ? result : undef(module_, old_result_));
  }

  /// What the callee leaves alone now passes through its local, and must come back as it was.
  void keep_precision_of(Value argument, Value parameter) {
    if (module_[root_pointer(module_, argument)].has(Flag::RelaxedPrecision)) return;
    function_.set_flags(parameter, module_[parameter].flags - Flags{Flag::RelaxedPrecision});
  }

  void edit_returns() {
    Vector<Value> members(function_.arena());
    for (const Block* block : function_.blocks()) {
      const Value leave = function_.terminator(block);
      if (!is_return(module_.op(leave))) continue;
      Builder builder = Builder::before(function_, leave);
      members.clear();
      if (keeps_result_) members.push_back(module_.operand(leave, 0));
      for (uint32_t i = 0; i < passings_.size(); ++i) {
        if (passings_[i].copies_out) members.push_back(builder.load(function_.parameters()[i]));
      }
      if (members.size() > 1) members.assign(std::array{builder.emit(Op::CompositeConstruct, new_result_, members)});
      function_.rewrite(leave, members.empty() ? Op::Return : Op::ReturnValue, members);
    }
  }

  void edit_parameters() {
    Vector<Value> parameters(function_.arena());
    ValueSet outputs(module_);
    Vector<Value> idle(function_.arena());
    for (uint32_t i = 0; i < passings_.size(); ++i) {
      const Value parameter = function_.parameters()[i];
      if (!passings_[i].becomes_local) {
        (passings_[i].stays ? parameters : idle).push_back(parameter);
        continue;
      }
      function_.rewrite(parameter, Op::Variable, {}, {static_cast<Word>(spv::StorageClass::Function)});
      function_.insert(function_.first(function_.entry()), parameter);
      if (passings_[i].copies_in) {
        parameters.push_back(add_input_for(parameter));
      } else {
        outputs.insert(parameter);
      }
    }
    function_.set_parameters(parameters);
    describe_as_unknown(outputs);

    for (const Value parameter : idle) module_.add_flags(parameter, {Flag::Erased});
    const auto is_erased = [&](Value value) { return module_[value].has(Flag::Erased); };
    for (const Value debug : uses_.debug_users) {
      if (!is_erased(debug) && std::ranges::any_of(module_.operands(debug), is_erased)) lose_value(function_, debug);
    }
    for (const Value parameter : idle) module_.free(parameter);
  }

  /// What the caller's memory holds at the call no longer gets here.
  void describe_as_unknown(const ValueSet& outputs) {
    if (!can_describe_values(module_)) return;
    Declarations declarations(module_);
    for (const Value debug : uses_.debug_users) {
      if (!module_[debug].has(Flag::Erased) && outputs.contains(declared_memory(module_, debug)))
        declarations.describe(debug, debug, {});
    }
  }

  Value add_input_for(Value variable) {
    const Value input = module_.create(Op::FunctionParameter, pointee(module_, module_.type(variable)));
    module_.set_block(input, function_.entry());
    function_.set_flags(input, module_[variable].flags & Flags{Flag::RelaxedPrecision});
    if (!first_of_body_) first_of_body_ = function_.body(function_.entry());
    Builder::before(function_, first_of_body_).store(variable, input);
    return input;
  }

  Function& function_;
  Module& module_;
  const CallSites& sites_;
  ParameterUses uses_;
  Type old_result_;
  Type new_result_{};
  bool keeps_result_ = false;
  bool changes_result_ = false;
  Vector<Passing> passings_;  // for each of the old parameters
  Vector<Type> results_;      // the old one if it is kept, and then what is copied out
  Value first_of_body_{};
};

}  // namespace

void simplify_signatures(Module& module) {
  if (module.functions().size() < 2 || std::ranges::none_of(module.functions(), &Function::may_call)) return;
  const CallGraph graph(module);
  const CallSites sites(module, graph);
  std::optional<SignatureTypes> types;
  for (Function* function : graph.callees_first()) {
    const CallGraph::Node& node = graph[*function];
    if (node.is_open || node.is_entry_point || !function->has_body() || sites[*function].is_called_wrongly) continue;
    SignatureEditor editor(*function, sites);
    if (!editor.plan()) continue;
    if (!types) types.emplace(module);
    editor.apply(*types);
  }
}

}  // namespace hone
