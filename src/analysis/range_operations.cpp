// The facts of an operation, from those of its operands. An operand is asked about only if the answer can matter.
#include <cmath>

#include "analysis/ranges.h"
#include "ir/types.h"

namespace hone {
namespace {

bool is_shift_op(Op op) {
  return op == Op::ShiftLeftLogical || op == Op::ShiftRightLogical || op == Op::ShiftRightArithmetic;
}

/// Each use of what is undefined may see another value.
bool has_twin_operands(const Module& module, Value value) {
  const Value first = module.operand(value, 0);
  return first == module.operand(value, 1) && module.block(first);
}

}  // namespace

IntegerFacts Ranges::of_operation(const Integers& numbers, const Site& site) {
  const Op op = site.inst.op;
  const auto of_built_in = [&](Value load, uint64_t component) {
    const auto interval = built_ins_.of_load(module_.operand(load, 0), component);
    return interval ? numbers.unsigned_between(interval->min, interval->max) : numbers.any();
  };
  switch (op) {
    case Op::Load: return of_built_in(site.value, BuiltInRanges::every_component);
    case Op::CompositeExtract: {
      const Value vector = module_.operand(site.value, 0);
      if (module_.op(vector) != Op::Load || site.inst.literals().size() != 1) return operand(numbers, site, 0);
      const IntegerFacts component = of_built_in(vector, site.inst.literal(0));
      return module_[vector].has(Flag::RelaxedPrecision) ? numbers.relaxed(component) : component;
    }
    case Op::GroupNonUniformBallotBitCount: return numbers.unsigned_between(0, 128);
    case Op::ConvertFToU:
    case Op::ConvertFToS: return of_float_as_integer(numbers, site);

    case Op::UConvert:
    case Op::SConvert:
      // It may saturate.
      if (site.inst.has(Flag::Decorated)) return numbers.any();
      [[fallthrough]];
    case Op::Bitcast:
    case Op::Not:
    case Op::LogicalNot:
    case Op::SNegate:
    case Op::BitCount:
    case Op::GlslSAbs:
    case Op::GlslSSign:
    case Op::GlslFindILsb:
    case Op::GlslFindSMsb:
    case Op::GlslFindUMsb: {
      const std::optional<Integers> from = numbers_of<Integers>(module_, module_.type(site.inst.id(0)));
      return from ? numbers.unary(op, operand(*from, site, 0), *from) : numbers.any();
    }

    case Op::IAdd:
    case Op::ISub:
    case Op::IMul:
    case Op::UDiv:
    case Op::SDiv:
    case Op::UMod:
    case Op::SRem:
    case Op::SMod:
    case Op::ShiftLeftLogical:
    case Op::ShiftRightLogical:
    case Op::ShiftRightArithmetic:
    case Op::BitwiseAnd:
    case Op::BitwiseOr:
    case Op::BitwiseXor:
    case Op::LogicalAnd:
    case Op::LogicalOr:
    case Op::GlslUMin:
    case Op::GlslUMax:
    case Op::GlslSMin:
    case Op::GlslSMax: return of_binary(numbers, site);

    case Op::BitFieldSExtract:
    case Op::BitFieldUExtract:
      // The field may lie beyond 16 bits.
      if (site.inst.has(Flag::RelaxedPrecision)) return numbers.any();
      [[fallthrough]];
    case Op::GlslUClamp:
    case Op::GlslSClamp: {
      const std::array operands = {operand(numbers, site, 0), operand(numbers, site, 1), operand(numbers, site, 2)};
      return numbers.ternary(op, operands[0], operands[1], operands[2]);
    }
    default: {
      const std::optional<Comparison> comparison = comparison_of(op);
      return comparison && numbers.width() == 1 ? of_comparison(site, *comparison) : numbers.any();
    }
  }
}

IntegerFacts Ranges::of_binary(const Integers& numbers, const Site& site) {
  const Op op = site.inst.op;
  const IntegerFacts a = operand(numbers, site, 0);
  if ((op == Op::IAdd || op == Op::ISub || op == Op::BitwiseXor) && a == numbers.any()) return a;
  const std::optional<Integers> second =
      is_shift_op(op) ? numbers_of<Integers>(module_, module_.type(site.inst.id(1))) : numbers;
  if (!second) return numbers.any();
  const IntegerFacts b = operand(*second, site, 1);
  const bool shifts_too_far = is_shift_op(op) && site.inst.has(Flag::RelaxedPrecision) && b.unsigned_max >= 16;
  return is_complete() && !shifts_too_far ? numbers.binary(op, a, b) : numbers.any();
}

template <class N>
Orders Ranges::orders_of_operands(const Site& site, Domain domain) {
  const std::optional<N> numbers = numbers_of<N>(module_, module_.type(site.inst.id(0)));
  if (!numbers) return Comparison{domain, {}}.negated().holds;
  const typename N::Facts a = operand(*numbers, site, 0);
  return N::orders(a, operand(*numbers, site, 1), domain);
}

IntegerFacts Ranges::of_comparison(const Site& site, Comparison comparison) {
  const Integers booleans(1);
  const Value a = module_.operand(site.value, 0);
  const Value b = module_.operand(site.value, 1);
  const bool is_float = comparison.domain == Domain::Float;
  // Whoever compares a float with itself is looking for a NaN.
  if (is_float && a == b) return booleans.any();
  Orders possible = is_float ? orders_of_operands<Floats>(site, comparison.domain)
                             : orders_of_operands<Integers>(site, comparison.domain);

  // A branch above may have compared the same two. Floats could be flushed in one comparison and not in the other.
  if (!is_float && module_.block(b) && !site.inst.has(Flag::RelaxedPrecision)) {
    for (const Relation& known : guards_.on(a, site.block)) {
      if (module_.resolve(known.other) != b || module_[known.source].has(Flag::RelaxedPrecision)) continue;
      Orders holds = known.comparison.holds;
      // Signed and unsigned numbers agree only on whether they are equal.
      if (known.comparison.domain != comparison.domain && holds != Orders{Order::Equal})
        holds = holds | Orders{Order::Less, Order::Greater};
      possible = possible & holds;
    }
  }
  const std::optional<bool> result = comparison.decide(possible);
  return result ? booleans.exactly(*result ? 1 : 0) : booleans.any();
}

IntegerFacts Ranges::of_float_as_integer(const Integers& numbers, const Site& site) {
  const std::optional<Floats> from = numbers_of<Floats>(module_, module_.type(site.inst.id(0)));
  // A decoration can name another direction to round in.
  if (!from || site.inst.has(Flag::Decorated)) return numbers.any();
  const FloatFacts a = operand(*from, site, 0);
  if (a.may_be_nan || a.min < -0x1p62 || a.max > 0x1p62) return numbers.any();
  const auto min = static_cast<int64_t>(a.min);
  const auto max = static_cast<int64_t>(a.max);
  if (site.inst.op == Op::ConvertFToS) return numbers.signed_between(min, max);
  return min >= 0 ? numbers.unsigned_between(min, max) : numbers.any();
}

FloatFacts Ranges::of_integer_as_float(const Floats& numbers, const Site& site) {
  const std::optional<Integers> from = numbers_of<Integers>(module_, module_.type(site.inst.id(0)));
  if (!from) return {};
  const IntegerFacts a = operand(*from, site, 0);
  const bool is_signed = site.inst.op == Op::ConvertSToF;
  double min = is_signed ? static_cast<double>(a.signed_min) : static_cast<double>(a.unsigned_min);
  double max = is_signed ? static_cast<double>(a.signed_max) : static_cast<double>(a.unsigned_max);
  // From here on the casts may have rounded.
  if (std::abs(min) >= 0x1p53) min = std::nextafter(min, FloatFacts{}.min);
  if (std::abs(max) >= 0x1p53) max = std::nextafter(max, FloatFacts{}.max);
  return numbers.rounded({min, max, false, true});
}

FloatFacts Ranges::of_operation(const Floats& numbers, const Site& site) {
  const Op op = site.inst.op;
  switch (op) {
    case Op::CompositeExtract: return operand(numbers, site, 0);
    case Op::ConvertSToF:
    case Op::ConvertUToF: return of_integer_as_float(numbers, site);
    case Op::GlslStep: return {0, 1, false, true};
    case Op::GlslUnpackUnorm4x8:
    case Op::GlslUnpackUnorm2x16: return {0, 1, false};
    case Op::GlslUnpackSnorm4x8:
    case Op::GlslUnpackSnorm2x16: return {-1, 1, false};
    case Op::Dot: return has_twin_operands(module_, site.value) ? FloatFacts{.min = 0} : FloatFacts{};

    case Op::FConvert:
    case Op::QuantizeToF16:
    case Op::FNegate:
    case Op::GlslFAbs:
    case Op::GlslFSign:
    case Op::GlslFloor:
    case Op::GlslCeil:
    case Op::GlslTrunc:
    case Op::GlslRound:
    case Op::GlslRoundEven:
    case Op::GlslFract: {
      const std::optional<Floats> from = numbers_of<Floats>(module_, module_.type(site.inst.id(0)));
      return from ? numbers.unary(op, operand(*from, site, 0)) : FloatFacts{};
    }

    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::VectorTimesScalar:
    case Op::GlslFMin:
    case Op::GlslFMax:
    case Op::GlslNMin:
    case Op::GlslNMax: return of_binary(numbers, site);

    case Op::GlslFma:
    case Op::FmaKHR:
    case Op::GlslFClamp:
    case Op::GlslNClamp: {
      const std::array operands = {operand(numbers, site, 0), operand(numbers, site, 1), operand(numbers, site, 2)};
      return numbers.ternary(op, operands[0], operands[1], operands[2]);
    }

    case Op::FDiv:
    case Op::GlslSin:
    case Op::GlslCos:
    case Op::GlslTanh:
    case Op::GlslExp:
    case Op::GlslExp2:
    case Op::GlslSqrt:
    case Op::GlslInverseSqrt:
    case Op::GlslPow:
    case Op::GlslLength:
    case Op::GlslDistance:
    case Op::GlslSmoothStep:
    case Op::GlslFMix: return of_approximation(numbers, site);
    default: return {};
  }
}

FloatFacts Ranges::of_binary(const Floats& numbers, const Site& site) {
  const Op op = site.inst.op;
  const FloatFacts a = operand(numbers, site, 0);
  if (op == Op::FMul && has_twin_operands(module_, site.value)) return numbers.square(a);
  const bool is_arithmetic = op == Op::FAdd || op == Op::FSub || op == Op::FMul || op == Op::VectorTimesScalar;
  if (is_arithmetic && a == FloatFacts{}) return a;
  const FloatFacts b = operand(numbers, site, 1);
  return is_arithmetic && b == FloatFacts{} ? b : numbers.binary(op, a, b);
}

FloatFacts Ranges::of_approximation(const Floats& numbers, const Site& site) {
  const Op op = site.inst.op;
  if (!freedoms(module_, site.value, numbers.width()).has(Freedom::Approximate)) return {};
  std::array<FloatFacts, 3> operands{};
  const bool is_fixed = op == Op::GlslTanh || op == Op::GlslLength || op == Op::GlslDistance;
  const size_t count = is_fixed ? 0 : std::min<size_t>(site.inst.ids().size(), op == Op::GlslFMix ? 3 : 2);
  for (size_t i = 0; i < count; ++i) operands[i] = operand(numbers, site, i);
  // A relaxed quotient is off by units of the shorter format.
  const Floats format = site.inst.has(Flag::RelaxedPrecision) ? Floats(16) : numbers;
  return format.approximate(op, operands[0], operands[1], operands[2]);
}

}  // namespace hone
