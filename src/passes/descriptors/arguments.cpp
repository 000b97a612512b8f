// Gives a function a variant for each way in which a resource reaches it.
//
//   f(S* p) { use(p.t) }   f(&a[i]); f(&b)     =>     f1(i) { use(a[i].t) }   f2() { use(b.t) }   f1(i); f2()
//
// The variant derives the argument anew, from the same variable and indices. Only memory that never changes is loaded
// a second time. Unlike inlining this leaves every call a call, whatever its function and its place.
#include "passes/descriptors/arguments.h"

#include "analysis/call_graph.h"
#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/flow_editor.h"
#include "passes/descriptors/resources.h"

namespace hone::descriptors {
namespace {

class ArgumentBinder {
 public:
  ArgumentBinder(ResourceEditor& editor, NeedsOrigin needs_origin)
      : editor_(editor), module_(editor.module()), needs_origin_(needs_origin) {}

  void run(std::span<const Value> variables) {
    for (const Value variable : variables) origins_.set(variable, variable);
    pending_.assign(module_.functions());
    for (uint32_t next = 0; next < pending_.size(); ++next) {
      if (pending_[next]->may_call()) visit(*pending_[next]);
    }
    if (!keys_.empty()) remove_dead_functions(module_, CallGraph(module_));
  }

 private:
  struct Variant {
    Function* function;
    uint32_t key_start;
    uint32_t key_size;

    explicit operator bool() const { return function != nullptr; }
  };

  void visit(Function& function) {
    for (const Block* block : function.blocks()) {
      for (const Value value : function.instructions(block)) {
        const Op op = module_.op(value);
        if (op == Op::FunctionCall) redirect_call(function, value);
        if (!is_access_chain(op) && op != Op::CopyObject && op != Op::CompositeExtract && op != Op::Load) continue;
        const Value origin = origins_[module_.operand(value, 0)];
        if (origin && (op != Op::Load || module_[origin].has(Flag::ReadOnly))) origins_.set(value, origin);
      }
    }
  }

  bool is_bound(Value argument) const {
    return origins_[argument] && needs_origin_(module_, origins_[argument], module_.type(argument));
  }

  /// The instructions that lead from its variable to `argument`, in order.
  Vector<Value> derivation(Value argument) {
    Vector<Value> steps(module_.arena());
    for (Value step = argument; module_.block(step); step = module_.operand(step, 0)) steps.push_back(step);
    std::ranges::reverse(steps);
    spend(steps.size(), origins_[argument]);
    return steps;
  }

  void spend(uint64_t instructions, Value variable) {
    if (instructions > budget_) refuse(module_, variable, "it reaches functions in too many ways");
    budget_ -= instructions;
  }

  /// Adds what tells one variant from another to `key`, and the indices that are computed to `passed`.
  void describe_argument(Value argument, Vector<Word>& key, Vector<Value>& passed) {
    key.push_back(origins_[argument].index);
    for (const Value step : derivation(argument)) {
      const Inst& inst = module_[step];
      const auto literal_count = static_cast<Word>(inst.literals().size());
      const auto id_count = static_cast<Word>(inst.ids().size());
      key.append(Literals{static_cast<Word>(inst.op), inst.type.index, id_count, literal_count});
      key.push_back((inst.flags & (obligations | permissions)).bits());
      key.append(inst.literals());
      for (const Value index : module_.operands(step).subspan(1)) {
        const bool is_computed = module_.block(index) != nullptr;
        key.push_back(is_computed ? module_.type(index).index : index.index);
        key.push_back(module_[index].has(Flag::NonUniform) ? 1 : 0);
        if (is_computed) passed.push_back(index);
      }
    }
  }

  void redirect_call(Function& caller, Value call) {
    const std::span<const Value> arguments = module_.operands(call).subspan(1);
    const auto bound = std::ranges::find_if(arguments, [&](Value argument) { return is_bound(argument); });
    if (bound == arguments.end()) return;
    const Function& original = callee(module_, call);
    if (!original.has_body() || original.parameters().size() != arguments.size())
      refuse(module_, origins_[*bound], "it is passed to a function that is not defined here");

    Vector<Word> key(module_.arena(), 1, original.number());
    Vector<Value> operands(module_.arena(), 1);
    for (const Value argument : arguments) {
      key.push_back(0);
      is_bound(argument) ? describe_argument(argument, key, operands) : operands.push_back(argument);
    }
    if (operands.size() > max_parameters + 1) refuse(module_, origins_[*bound], "a call would have too many arguments");
    Variant& variant = variants_.find(hash_instruction({}, {}, {}, key), [&](const Variant& known) {
      return same_operands<Word>(std::span(keys_).subspan(known.key_start, known.key_size), key);
    });
    if (!variant) {
      spend(original.size(), origins_[*bound]);
      variant = {&make_variant(original, arguments), keys_.size(), key.size()};
      keys_.append(key);
      pending_.push_back(variant.function);
    }
    operands[0] = variant.function->declaration();
    caller.rewrite(call, Op::FunctionCall, operands);
  }

  Function& make_variant(const Function& original, std::span<const Value> arguments) {
    const Value declaration = copy_of(original.declaration());
    module_.set_flags(declaration, module_[declaration].flags - Flags{Flag::Referenced});
    remove_decoration(module_, declaration, spv::Decoration::LinkageAttributes);
    Function& variant = module_.add_function(declaration);
    const Vector<Value> body = copy_body(original, variant);

    const Value start = variant.body(variant.entry());
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Value parameter = original.parameters()[i];
      const bool is_derived = is_bound(arguments[i]);
      copies_.set(parameter, is_derived ? derive(variant, start, arguments[i]) : declare(variant, copy_of(parameter)));
    }
    for (const Value copy : body) rename_operands(variant, copy);

    Vector<Type> signature(module_.arena(), 1, module_.type(declaration));
    for (const Value parameter : variant.parameters()) signature.push_back(module_.type(parameter));
    variant.set_operand(declaration, 0, editor_.type(Op::TypeFunction, signature));
    return variant;
  }

  Value copy_of(Value original) {
    const Value copy = module_.clone(original);
    module_.set_location(copy, module_.location(original));
    return copy;
  }

  Vector<Value> copy_body(const Function& original, Function& variant) {
    copies_.clear();
    Vector<Value> body(module_.arena());
    FlowEditor flow(variant);
    const Vector<Block*> blocks = flow.copy_shape(original);
    for (const Block* block : original.blocks()) {
      for (const Value value : original.instructions(block)) {
        body.push_back(copy_of(value));
        copies_.set(value, body.back());
        variant.append(blocks[block->index], body.back());
      }
    }
    flow.settle_input();
    return body;
  }

  Value declare(Function& variant, Value parameter) {
    module_.set_block(parameter, variant.entry());
    variant.add_parameter(parameter);
    return parameter;
  }

  Value derive(Function& variant, Value position, Value argument) {
    Value derived = origins_[argument];
    for (const Value step : derivation(argument)) {
      const Value copy = Builder::before(variant, position).clone(step);
      variant.set_operand(copy, 0, std::exchange(derived, copy));
      for (size_t i = 1; i < module_[copy].ids().size(); ++i) {
        const Value index = module_.operand(copy, i);
        if (!module_.block(index)) continue;
        const Value parameter = declare(variant, module_.create(Op::FunctionParameter, module_.type(index)));
        variant.pass_on_non_uniform(index, parameter);
        variant.set_operand(copy, i, parameter);
      }
    }
    return derived;
  }

  void rename_operands(Function& variant, Value copy) {
    bool names_lost_parameter = false;
    for (Value& operand : module_.ids_to_fill(copy)) {
      operand = module_.resolve(operand);
      const Value renamed = copies_[operand];
      if (!renamed) continue;
      names_lost_parameter |= module_.op(operand) != module_.op(renamed);
      operand = renamed;
    }
    const Op op = module_.op(copy);
    if (op == Op::DebugFunctionDefinition) variant.set_operand(copy, 2, variant.declaration());
    if (is_debug(op) && names_lost_parameter) variant.erase(copy);
  }

  static constexpr uint32_t max_parameters = 255;  // SPIR-V's limit

  ResourceEditor& editor_;
  Module& module_;
  NeedsOrigin needs_origin_;
  ValueMap<Value> origins_{module_};
  ValueMap<Value> copies_{module_};
  Vector<Function*> pending_{module_.arena()};
  HashTable<Variant> variants_{module_.arena(), 8};
  Vector<Word> keys_{module_.arena()};
  uint64_t budget_ = (1U << 19) + uint64_t{8} * module_.live_count();
};

}  // namespace

void bind_resource_arguments(ResourceEditor& editor, std::span<const Value> variables, NeedsOrigin needs_origin) {
  ArgumentBinder(editor, needs_origin).run(variables);
}

}  // namespace hone::descriptors
