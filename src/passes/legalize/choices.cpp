//   r = sample(choose(tag, a, b), uv)    =>    dx = DPdx(uv);  dy = DPdy(uv);
//                                              if (tag == 0) r = sampleGrad(a, uv, dx, dy);
//                                              else          r = sampleGrad(b, uv, dx, dy);
//
// Each invocation makes the one access that it made before, and all meet again right after it. Only derivatives notice
// that they have parted, so these are taken first, unless all go the same way. What has no form with explicit
// derivatives, such as a query of the level of detail, has no effect either: it runs for every candidate beforehand.
#include "passes/legalize/choices.h"

#include "analysis/cache.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/flow_editor.h"
#include "passes/debug/debug_values.h"
#include "passes/legalize/references.h"

namespace hone {
namespace {

constexpr uint64_t max_branch_code = 1U << 20;
constexpr uint32_t max_candidates = max_phi_predecessors / 2;
constexpr uint32_t max_nested_choices = 16;

/// Whether a value is sure to be the same in all invocations. Each operand looked at comes out of `budget`.
bool is_uniform_value(const Module& module, Value value, unsigned& budget) {
  const Inst& inst = module[value];
  if (budget == 0 || inst.op == Op::Undef) return false;
  --budget;
  if (!module.block(value)) {
    return !is_variable(inst.op) ||
           (inst.has(Flag::ReadOnly) && (is_pointer_to(module, inst.type, spv::StorageClass::Uniform) ||
                                         is_pointer_to(module, inst.type, spv::StorageClass::PushConstant)));
  }
  if (inst.op != Op::Load && effect(inst.op) != Effect::Pure) return false;
  return std::ranges::all_of(module.operands(inst), [&](Value id) { return is_uniform_value(module, id, budget); });
}

bool is_uniform_value(const Module& module, Value value) {
  unsigned budget = 64;
  return is_uniform_value(module, value, budget);
}

/// How a result gets through a phi. One of 8 or 16 bits that may only be stored is widened for that.
struct Passage {
  Type type;
  Op conversion = Op::Nop;

  Passage(Module& module, Type result) : type(result) {
    const Inst& scalar = module[scalar_type(module, result)];
    if (!module[result].has(Flag::StorageOnly) || !is_scalar_type(scalar)) return;
    const bool is_float = scalar.op == Op::TypeFloat;
    conversion = is_float ? Op::FConvert : scalar.literal(1) != 0 ? Op::SConvert : Op::UConvert;
    type = is_float ? module.intern(Op::TypeFloat, {}, {}, {32})
                    : module.intern(Op::TypeInt, {}, {}, {32, scalar.literal(1)});
    if (is_vector(module, result)) type = module.intern(Op::TypeVector, {}, {type}, {member_count(module, result)});
  }

  Value convert(Builder builder, Value value, Type to) const {
    return conversion == Op::Nop ? value : builder.emit(conversion, to, {value});
  }
};

class Brancher {
 public:
  Brancher(Function& function, Choices& choices)
      : function_(function),
        module_(function.module()),
        choices_(choices),
        editor_(function),
        ranks_(module_),
        copies_(module_),
        derived_(module_.arena()),
        accesses_(module_.arena()),
        sources_(module_.arena()),
        cases_(module_.arena()) {}

  void run() {
    find_accesses();
    if (derived_.empty()) return;
    is_too_deep_ = constructs(function_).max_depth() + max_nested_choices >= max_nesting_depth;
    // Last access first: splitting a block then moves only what lies between one access and the next.
    while (!accesses_.empty()) move_access(accesses_.pop_back());
    for (const Value value : derived_) function_.erase(value);
    editor_.finish();
    function_.sweep();
  }

 private:
  bool is_derived(Value value) const { return ranks_[value] != 0; }

  bool has_derived_operand(Value value) const {
    return std::ranges::any_of(module_.operands(value), [&](Value operand) { return is_derived(operand); });
  }

  /// Returns whether the value is a choice or derived from one.
  bool note_if_derived(Value value) {
    if (!is_derivation(module_, value) || !(choices_.selector(value) || has_derived_operand(value))) return false;
    derived_.push_back(value);
    ranks_.set(value, derived_.size());
    return true;
  }

  void find_accesses() {
    Vector<Value> phis(module_.arena());
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) {
        if (module_.op(value) == Op::Phi) {
          phis.push_back(value);
        } else if (!note_if_derived(value) && has_derived_operand(value)) {
          is_debug(module_.op(value)) ? lose_value(function_, value) : accesses_.push_back(value);
        }
      }
    }
    // What a phi takes is accessed on the way to it.
    for (const Value phi : phis) {
      for (uint32_t i = 0; i < module_[phi].ids().size(); ++i) {
        const Value operand = module_.operand(phi, i);
        if (!is_derived(operand)) continue;
        const Value end = function_.terminator(module_.block(phi)->predecessor(i));
        accesses_.push_back(Builder::before(function_, end).emit(Op::CopyObject, module_.type(operand), {operand}));
        function_.set_operand(phi, i, accesses_.back());
      }
    }
  }

  /// Lists the derived values that an access needs, each after its operands. So the first is a choice.
  void find_sources(Value access) {
    copies_.clear();
    sources_.assign({&access, 1});
    for (uint32_t i = 0; i < sources_.size(); ++i) {
      for (const Value operand : module_.operands(sources_[i])) {
        if (!is_derived(operand) || copies_[operand]) continue;
        copies_.set(operand, operand);
        sources_.push_back(operand);
      }
    }
    sources_[0] = sources_.back();
    sources_.pop_back();
    std::ranges::sort(sources_, {}, [&](Value value) { return ranks_[value]; });
  }

  void move_access(Value access) {
    find_sources(access);
    const Value selector = choices_.selector(sources_[0]);
    cases_.clear();
    choices_.list_cases(sources_[0], cases_);
    check_limits(access);
    if (cases_.size() > 1) return branch(access, selector);
    if (!has_result(access)) {
      if (!cases_.empty()) copy_access(access, cases_[0], {}, access);
      return function_.erase(access);
    }
    const Type type = module_.type(access);
    if (!cases_.empty()) return function_.replace(access, copy_access(access, cases_[0], {}, access));
    const Passage passage(module_, type);
    function_.replace(access, passage.convert(Builder::before(function_, access), undef(module_, passage.type), type));
  }

  bool has_result(Value access) const {
    return module_.type(access) && module_.op(module_.type(access)) != Op::TypeVoid;
  }

  void check_limits(Value access) {
    const Op op = module_.op(access);
    if (is_terminator(op) || (op == Op::FunctionCall && cases_.size() > 1))
      refuse_resource(module_, access, "is chosen at run time, and handed to another function");
    const uint64_t cost = uint64_t{cases_.size()} * (sources_.size() + 4);
    if (cost > budget_ || cases_.size() > max_candidates || (is_too_deep_ && cases_.size() > 1))
      refuse_resource(module_, access, "is chosen at run time, and a branch for each candidate would be too large");
    budget_ -= cost;
  }

  Value copy_access(Value access, uint32_t which, Value guard, Value position) {
    Builder builder = Builder::before(function_, position);
    const Value chosen = choices_.make(sources_[0], which, guard, builder);
    copies_.set(sources_[0], chosen);
    if (module_.block(chosen)) note_if_derived(chosen);
    const auto copy = [&](Value original) {
      const Value made = builder.clone(original);
      for (Value& operand : module_.ids_to_fill(made)) {
        if (!is_derived(operand)) continue;
        operand = copies_[operand];
        if (original != access) function_.pass_on_non_uniform(operand, made);
      }
      return made;
    };
    for (const Value source : std::span<const Value>(sources_).subspan(1)) {
      copies_.set(source, copy(source));
      note_if_derived(copies_[source]);
    }
    const Value result = copy(access);
    if (has_derived_operand(result)) accesses_.push_back(result);
    return result;
  }

  Value is_case(Value selector, uint32_t which, Value position) {
    const Value constant = scalar_constant(module_, module_.type(selector), which);
    return Builder::before(function_, position).emit(Op::IEqual, bool_type(module_), {selector, constant});
  }

  void branch(Value access, Value selector) {
    Vector<Value> results(module_.arena());
    if (needs_whole_quad(module_, access) && !is_uniform_value(module_, selector) &&
        !make_gradients_explicit(function_, access)) {
      for (const uint32_t which : cases_)
        results.push_back(copy_access(access, which, is_case(selector, which, access), access));
    }
    // The block may head a loop, so the selection gets a header of its own.
    Block* const header = editor_.split_before(access);
    Block* const merge = editor_.split_before(access);
    editor_.disconnect(header);
    editor_.make_selection(header, merge);
    write_branch(header, selector);

    const Passage passage(module_, module_.type(access));
    const bool runs_in_arms = results.empty();
    results.resize(cases_.size());
    for (uint32_t i = 0; i < cases_.size(); ++i) {
      Block* const arm = editor_.add_block();
      const Value end = module_.create(Op::Branch, {});
      function_.append(arm, end);
      module_.set_location(end, module_.location(access));
      editor_.add_edge(header, arm);
      editor_.add_edge(arm, merge);
      if (runs_in_arms) results[i] = copy_access(access, cases_[i], {}, end);
      results[i] = passage.convert(Builder::before(function_, end), results[i], passage.type);
    }
    if (!has_result(access)) return function_.erase(access);
    const Value phi = add_phi(function_, merge, passage.type, {});
    std::ranges::copy(results, module_.ids_to_fill(phi).begin());
    function_.set_flags(phi, module_[access].flags & Flags{Flag::RelaxedPrecision, Flag::Invariant});
    function_.replace(access, passage.convert(Builder::before(function_, access), phi, module_.type(access)));
  }

  /// The first case is the default.
  void write_branch(const Block* header, Value selector) {
    const Value end = function_.terminator(header);
    if (cases_.size() == 2) return function_.rewrite(end, Op::BranchConditional, {is_case(selector, cases_[0], end)});
    const bool is_wide = module_[module_.type(selector)].literal(0) > 32;
    Vector<Word> literals(module_.arena());
    for (uint32_t i = 1; i < cases_.size(); ++i) {
      literals.push_back(cases_[i]);
      if (is_wide) literals.push_back(0);
      literals.push_back(i);
    }
    function_.rewrite(end, Op::Switch, {selector}, literals);
  }

  Function& function_;
  Module& module_;
  Choices& choices_;
  FlowEditor editor_;
  ValueMap<uint32_t> ranks_;  // one more than the position in `derived_`
  ValueMap<Value> copies_;
  Vector<Value> derived_;
  Vector<Value> accesses_;
  Vector<Value> sources_;
  Vector<uint32_t> cases_;
  uint64_t budget_ = max_branch_code;
  bool is_too_deep_ = false;
};

}  // namespace

void branch_on_choices(Function& function, Choices& choices) { Brancher(function, choices).run(); }

}  // namespace hone
