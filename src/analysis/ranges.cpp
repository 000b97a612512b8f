// A value's facts follow from those of its operands, as the conditions above it narrow them. An attempt that meets an
// operand without facts works those out first. Past a small depth it puts the operand on a stack, and is made again
// later. So recursion is bounded, and each value is tried a few times at most.
//
// No facts go around a loop. A loop's phi is known from the last instruction before its back edge alone, or as an
// induction variable.
#include "analysis/ranges.h"

#include <bit>

#include "analysis/induction.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace hone {
namespace {

constexpr unsigned max_attempt_depth = 12;

template <class N>
constexpr bool are_floats = std::is_same_v<N, Floats>;

bool must_be_exact(const Inst& inst) { return inst.flags.has_any({Flag::NoContraction, Flag::Invariant}); }

template <class N>
bool holds_numbers(const Module& module, Value value, const N& numbers) {
  const std::optional<N> own = numbers_of<N>(module, module.type(value));
  return own && own->width() == numbers.width();
}

template <class N>
typename N::Facts facts_of_constant(const Module& module, const N& numbers, Value value) {
  const auto of_scalar = [&](Value scalar) {
    if (module.op(scalar) == Op::ConstantNull) return numbers.exactly(0);
    const std::optional<uint64_t> bits = scalar_bits(module, scalar);
    return bits ? numbers.exactly(*bits) : numbers.any();
  };
  const Inst& inst = module[value];
  if (inst.op != Op::ConstantComposite || inst.ids().empty()) return of_scalar(value);
  typename N::Facts facts = of_scalar(inst.id(0));
  for (const Value component : inst.ids().subspan(1)) facts = N::join(facts, of_scalar(component));
  return facts;
}

/// Bounds an induction variable on the side that it moves away from. `moved` holds the values that are stepped from.
IntegerFacts keep_direction(const Integers& numbers, IntegerFacts all, const IntegerFacts& start,
                            const IntegerFacts& moved, Op op, IntegerFacts step) {
  const bool shrinks = op == Op::UDiv ? step.unsigned_min > 0 : step.unsigned_max < numbers.width();
  if ((op == Op::UDiv || op == Op::ShiftRightLogical) && shrinks)
    return numbers.meet(all, numbers.unsigned_between(0, start.unsigned_max));
  if (op == Op::ShiftRightArithmetic && shrinks) {
    return numbers.meet(
        all, numbers.signed_between(std::min<int64_t>(start.signed_min, 0), std::max<int64_t>(start.signed_max, 0)));
  }
  if (op != Op::IAdd && op != Op::ISub) return all;

  if (op == Op::ISub) step = numbers.unary(Op::SNegate, step, numbers);
  if (step.signed_min >= 0) {
    if (moved.signed_max <= numbers.highest() - step.signed_max) all.signed_min = start.signed_min;
    if (moved.unsigned_max <= numbers.mask() - step.unsigned_max) all.unsigned_min = start.unsigned_min;
  } else if (step.signed_max <= 0) {
    if (moved.signed_min >= numbers.lowest() - step.signed_min) all.signed_max = start.signed_max;
    if (moved.unsigned_min >= 0 - static_cast<uint64_t>(step.signed_min)) all.unsigned_max = start.unsigned_max;
  }
  const uint64_t untouched = low_bits(UINT64_MAX, std::countr_one(step.zeros));
  return numbers.meet(all, numbers.with_bits(start.zeros & untouched, start.ones & untouched));
}

FloatFacts keep_direction(const Floats& /*numbers*/, FloatFacts all, const FloatFacts& start,
                          const FloatFacts& /*moved*/, Op op, const FloatFacts& step) {
  if ((op != Op::FAdd && op != Op::FSub) || step.may_be_nan || step.may_be_infinite()) return all;
  if (op == Op::FAdd ? step.min >= 0 : step.max <= 0) all.min = start.min;
  if (op == Op::FAdd ? step.max <= 0 : step.min >= 0) all.max = start.max;
  all.may_be_nan = start.may_be_nan;
  all.is_integral = start.is_integral && step.is_integral;
  return all;
}

}  // namespace

Ranges::Ranges(const Function& function, const Dominance& dominance)
    : function_(function),
      module_(function.module()),
      dominance_(dominance),
      guards_(function, dominance),
      built_ins_(module_),
      slots_(module_),
      kept_(function.arena(), function.arena()),
      pending_(function.arena()) {}

template <class Attempt>
auto Ranges::until_complete(Attempt attempt) {
  for (;;) {
    pending_at_start_ = 0;
    const auto facts = attempt();
    if (is_complete()) return facts;
    while (!pending_.empty()) {
      const Value value = pending_.back();
      const std::optional<Integers> integers = numbers_of<Integers>(module_, module_.type(value));
      if (integers ? try_to_keep(*integers, value)
                   : try_to_keep(*numbers_of<Floats>(module_, module_.type(value)), value))
        pending_.pop_back();
    }
  }
}

IntegerFacts Ranges::integer(Value value, const Block* block) {
  value = module_.resolve(value);
  const Inst& inst = module_[value];
  const std::optional<Integers> numbers = numbers_of<Integers>(module_, inst.type);
  if (!numbers) return Integers(64).any();
  const IntegerFacts facts = until_complete([&] { return at(*numbers, value, block); });
  // More may be known about the operands of a comparison here than where it was made.
  if (numbers->width() != 1 || facts.is_constant() || block == module_.block(value) || !comparison_of(inst.op))
    return facts;
  return until_complete([&] { return of_operation(*numbers, {value, inst, block}); });
}

FloatFacts Ranges::floating(Value value, const Block* block) {
  value = module_.resolve(value);
  const std::optional<Floats> numbers = numbers_of<Floats>(module_, module_.type(value));
  return numbers ? until_complete([&] { return at(*numbers, value, block); }) : FloatFacts{};
}

// An instruction becomes exact when it stands in for an exact one. What its freedoms gave no longer holds then.
bool Ranges::is_kept(Value value) const {
  const Slot slot = slots_[value];
  return slot.place != 0 && (slot.was_exact != 0 || !must_be_exact(module_[value]));
}

template <class N>
bool Ranges::try_to_keep(const N& numbers, Value value) {
  if (is_kept(value)) return true;
  slots_.set(value, {0, 1, 0});
  pending_at_start_ = pending_.size();
  const typename N::Facts facts = of_instruction(numbers, {value, module_[value], module_.block(value)});
  if (!is_complete()) return false;
  auto& kept = std::get<Vector<typename N::Facts>>(kept_);
  kept.push_back(facts);
  slots_.set(value, {kept.size(), 0, must_be_exact(module_[value])});
  return true;
}

template <class N>
typename N::Facts Ranges::as_defined(const N& numbers, Value value) {
  if (!holds_numbers(module_, value, numbers)) return numbers.any();
  if (!module_.block(value)) return facts_of_constant(module_, numbers, value);
  if (!is_kept(value) && !work_out(numbers, value)) return numbers.any();
  return std::get<Vector<typename N::Facts>>(kept_)[slots_[value].place - 1];
}

template <class N>
bool Ranges::work_out(const N& numbers, Value value) {
  if (slots_[value].is_in_progress != 0 || (horizon_ && !is_made_before(module_, dominance_, value, horizon_)))
    return false;
  const bool goes_deeper = depth_ < max_attempt_depth && is_complete();
  pending_.push_back(value);
  if (!goes_deeper) return false;

  const auto pending_at_start = pending_at_start_;
  const Block* const horizon = std::exchange(horizon_, nullptr);
  ++depth_;
  const bool is_done = try_to_keep(numbers, value);
  --depth_;
  horizon_ = horizon;
  pending_at_start_ = pending_at_start;
  if (is_done) pending_.pop_back();
  return is_done;
}

template <class N>
typename N::Facts Ranges::at(const N& numbers, Value value, const Block* block) {
  if (is_constant(module_.op(value))) return as_defined(numbers, value);
  return given(numbers, as_defined(numbers, value), value, guards_.on(value, block));
}

template <class N>
typename N::Facts Ranges::given(const N& numbers, typename N::Facts facts, Value subject, const Relations& relations) {
  for (const Relation& relation : reversed(relations)) {
    if (relation.subject != subject || (relation.comparison.domain == Domain::Float) != are_floats<N>) continue;
    // A relaxed comparison has seen only 16 bits, and a later use of what is undefined sees another value.
    const bool is_relaxed = relation.other && module_[relation.source].has(Flag::RelaxedPrecision);
    if (is_relaxed || module_.op(subject) == Op::Undef || !holds_numbers(module_, subject, numbers)) continue;
    const typename N::Facts other =
        relation.other ? as_defined(numbers, module_.resolve(relation.other)) : numbers.exactly(0);
    if constexpr (are_floats<N>) {
      const Freedoms allowed = freedoms(module_, relation.source, numbers.width());
      const bool sees_denormals = module_.float_modes[numbers.width()].denormals == Denormals::Preserved ||
                                  (allowed.has(Freedom::Approximate) && allowed.has(Freedom::IgnoreFlush));
      const bool is_strict = !relation.comparison.holds.has(Order::Equal);
      facts = numbers.narrow(facts, relation.comparison,
                             sees_denormals || is_strict ? other : numbers.before_flushing(other));
    } else {
      facts = numbers.narrow(facts, relation.comparison, other);
    }
  }
  return facts;
}

IntegerFacts Ranges::operand(const Integers& numbers, const Site& site, size_t index) {
  const IntegerFacts facts = at(numbers, module_.operand(site.value, index), site.block);
  return site.inst.has(Flag::RelaxedPrecision) ? numbers.relaxed(facts) : facts;
}

FloatFacts Ranges::operand(const Floats& numbers, const Site& site, size_t index) {
  const FloatFacts facts = at(numbers, module_.operand(site.value, index), site.block);
  return site.inst.has(Flag::RelaxedPrecision) ? numbers.relaxed(facts) : facts;
}

template <class N>
typename N::Facts Ranges::of_instruction(const N& numbers, const Site& site) {
  const typename N::Facts facts = [&] {
    switch (site.inst.op) {
      case Op::Phi: return of_phi(numbers, site);
      case Op::Select: return of_select(numbers, site);
      case Op::CopyObject:
      case Op::Any:
      case Op::All: return of_parts(numbers, site, 1);
      case Op::CompositeInsert: return of_parts(numbers, site, 2);
      case Op::CompositeConstruct: return of_parts(numbers, site, site.inst.ids().size());
      case Op::VectorShuffle:
        return std::ranges::count(site.inst.literals(), UINT32_MAX) == 0 ? of_parts(numbers, site, 2) : numbers.any();
      default: return of_operation(numbers, site);
    }
  }();
  return site.inst.has(Flag::RelaxedPrecision) ? numbers.relaxed(facts) : facts;
}

/// Nothing is gained once all is lost. But an attempt that is past the first operand names all that it lacks, or a wide
/// phi would take an attempt for each.
template <class N>
bool Ranges::is_worth_joining(const N& numbers, const typename N::Facts& so_far, size_t joined) const {
  return so_far != numbers.any() || (joined > 1 && !is_complete());
}

/// For an instruction whose components each come from one of its first `count` operands.
template <class N>
typename N::Facts Ranges::of_parts(const N& numbers, const Site& site, size_t count) {
  if (count == 0) return numbers.any();
  typename N::Facts facts = operand(numbers, site, 0);
  for (size_t i = 1; i < count && is_worth_joining(numbers, facts, i); ++i) {
    facts = N::join(facts, operand(numbers, site, i));
  }
  return facts;
}

template <class N>
typename N::Facts Ranges::of_select(const N& numbers, const Site& site) {
  const auto arm = [&](bool is_true) {
    const size_t index = is_true ? 1 : 2;
    const Value value = module_.operand(site.value, index);
    const Relations relations(module_, {module_.operand(site.value, 0), is_true});
    return given(numbers, at(numbers, value, site.block), value, relations);
  };
  const typename N::Facts if_true = arm(true);
  return if_true == numbers.any() ? if_true : N::join(if_true, arm(false));
}

template <class N>
typename N::Facts Ranges::of_phi(const N& numbers, const Site& site) {
  const Block* const block = site.block;
  if (!block || block->predecessors.empty()) return numbers.any();
  if (block->predecessors.size() == 2) {
    const Edge back = block->predecessors[is_back_edge(block->predecessor(0), block) ? 0 : 1];
    const auto induction =
        is_back_edge(back.block, block) ? match_induction(module_, dominance_, site.value) : std::nullopt;
    if (induction && !module_[induction->next].has(Flag::RelaxedPrecision) && !site.inst.has(Flag::RelaxedPrecision))
      return of_induction(numbers, *induction, block, back);
  }

  typename N::Facts facts{};
  for (size_t i = 0; i < block->predecessors.size(); ++i) {
    const Edge in = block->predecessors[i];
    const Value value = module_.operand(site.value, i);
    const typename N::Facts incoming =
        is_back_edge(in.block, block)
            ? around_loop(numbers, site, i)
            : given(numbers, at(numbers, value, in.block), value, Relations(module_, premise_on(function_, in)));
    facts = i == 0 ? incoming : N::join(facts, incoming);
    if (!is_worth_joining(numbers, facts, i + 1)) break;
  }
  return facts;
}

/// What a phi gets along a back edge. The walk that asks has not been there yet, so nothing is kept.
template <class N>
typename N::Facts Ranges::around_loop(const N& numbers, const Site& site, size_t position) {
  const Value value = module_.operand(site.value, position);
  if (!module_.block(value) || !holds_numbers(module_, value, numbers)) return as_defined(numbers, value);
  horizon_ = site.block;
  const typename N::Facts facts = of_instruction(numbers, {value, module_[value], nullptr});
  horizon_ = nullptr;
  return facts;
}

/// The outcome of the first branch in a loop, if every trip that comes around has had the same.
Premise Ranges::top_test(const Block* header, const Block* latch) const {
  const Block* const test = header->successors.size() == 1 ? header->successor(0) : header;
  if (test->successors.size() != 2 || !dominance_.dominates(header, test)) return {};
  for (const Edge edge : test->successors) {
    if (edge.block->predecessors.size() == 1 && dominance_.dominates(edge.block, latch))
      return premise_on(function_, edge.block->predecessors[0]);
  }
  return {};
}

template <class N>
typename N::Facts Ranges::of_induction(const N& numbers, const Induction& induction, const Block* header, Edge back) {
  const Block* const before = dominance_.parent(header);
  const typename N::Facts start = at(numbers, induction.start, before);
  const typename N::Facts step = at(numbers, induction.step, before);
  const Relations at_top(module_, top_test(header, back.block));
  const Relations at_bottom(module_, premise_on(function_, back));
  const auto passing = [&](const typename N::Facts& facts, Value value) {
    return given(numbers, given(numbers, facts, value, at_top), value, at_bottom);
  };

  horizon_ = header;
  const typename N::Facts next = numbers.binary(induction.op, passing(numbers.any(), induction.phi), step);
  typename N::Facts all = N::join(start, passing(next, induction.next));
  all = keep_direction(numbers, all, start, passing(all, induction.phi), induction.op, step);
  // With one side bounded, a step may no longer seem to wrap.
  all = N::join(start, passing(numbers.binary(induction.op, passing(all, induction.phi), step), induction.next));
  horizon_ = nullptr;
  return all;
}

}  // namespace hone
