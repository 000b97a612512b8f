#include "passes/features/half_plan.h"

#include <cmath>

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/users.h"
#include "ir/walks.h"
#include "passes/constants/float_format.h"
#include "passes/features/float_operations.h"

namespace hone {
namespace {

bool is_exact_in_half(const Module& module, Value value) {
  const auto is_exact = [&](Value scalar) {
    const std::optional<uint64_t> bits = scalar_bits(module, scalar);
    return bits && FloatFormat(16).decode(nearest_half(*bits)) == FloatFormat(32).decode(*bits);
  };
  const Inst& inst = module[value];
  if (inst.op == Op::Undef || inst.op == Op::ConstantNull) return true;
  return inst.op == Op::ConstantComposite ? std::ranges::all_of(inst.ids(), is_exact) : is_exact(value);
}

class HalfPlanner {
 public:
  explicit HalfPlanner(const Function& function)
      : function_(function),
        module_(function.module()),
        chosen_(module_),
        users_(module_),
        sources_(module_),
        moves_(module_.arena()) {}

  Vector<Value> run() {
    for_each_instruction(function_, [&](Value value) { survey(value); });
    grow(sources_, users_, [&](Value source) {
      return module_[source].has(Flag::RelaxedPrecision) || is_exact_in_half(module_, source);
    });
    // To round a whole vector for the sake of one component would cost more than it saves.
    moves_.erase_if([&](Value move) {
      const Op op = module_.op(move);
      return chosen_.contains(move) || op == Op::CompositeExtract || op == Op::VectorExtractDynamic;
    });
    grow(users_, sources_, [](Value /*user*/) { return false; });

    Vector<Value> chosen(module_.arena());
    for_each_instruction(function_, [&](Value value) {
      if (chosen_.contains(value) || compares_halves(value)) chosen.push_back(value);
    });
    return chosen;
  }

 private:
  bool is_single(Value value) const { return is_made_of_floats(module_, module_.type(value), 32); }

  void survey(Value value) {
    const Inst& inst = module_[value];
    if (is_debug(inst.op)) return;
    for (const Value operand : module_.operands(value)) {
      if (!is_single(operand)) continue;
      users_.add(operand, value);
      sources_.add(value, operand);
    }
    if (!has_half_form(value)) return;
    if (inst.has(Flag::RelaxedPrecision)) {
      chosen_.insert(value);
    } else if (moves_components(inst.op)) {
      moves_.push_back(value);
    }
  }

  bool has_half_form(Value value) const {
    const Inst& inst = module_[value];
    if (!is_single(value)) return false;
    if (!moves_components(inst.op) && !is_float_arithmetic(inst.op)) return false;
    // A member of a struct or an array keeps its type, and a float of another encoding has no such conversion.
    return std::ranges::all_of(inst.ids(), [&](Value operand) {
      const Type type = module_.type(operand);
      const Op scalar = module_.op(scalar_type(module_, type));
      if (inst.op == Op::FConvert) return is_made_of_floats(module_, type, 16) || is_made_of_floats(module_, type, 64);
      return is_single(operand) || scalar == Op::TypeInt || scalar == Op::TypeBool;
    });
  }

  /// Chooses the largest set of moves whose neighbours `behind` are all chosen or harmless, and that lies `ahead` of
  /// something chosen. Starting from all moves lets the phis of nested loops vouch for each other.
  template <class Predicate>
  void grow(const Users& behind, const Users& ahead, Predicate is_harmless) {
    ValueMap<uint32_t> is_candidate(module_);
    Vector<Value> pending(module_.arena());
    const auto take = [&](Value move) {
      if (is_candidate[move] == 0) return false;
      is_candidate.set(move, 0);
      pending.push_back(move);
      return true;
    };
    const auto take_where = [&](auto has_cause, auto on_taken) {
      for (const Value move : moves_) {
        for (const Value neighbour : behind[move]) {
          if (has_cause(neighbour) && take(move)) on_taken(move);
        }
      }
      while (!pending.empty()) {
        for (const Value neighbour : ahead[pending.pop_back()]) {
          if (take(neighbour)) on_taken(neighbour);
        }
      }
    };
    for (const Value move : moves_) is_candidate.set(move, 1);
    take_where([&](Value other) { return is_candidate[other] == 0 && !chosen_.contains(other) && !is_harmless(other); },
               [](Value /*rejected*/) {});
    take_where([&](Value other) { return chosen_.contains(other); }, [&](Value move) { chosen_.insert(move); });
  }

  bool compares_halves(Value value) const {
    if (!is_float_comparison(module_.op(value))) return false;
    const std::span<const Value> operands = module_[value].ids();
    const auto is_half = [&](Value operand) { return chosen_.contains(operand); };
    return std::ranges::any_of(operands, is_half) && std::ranges::all_of(operands, [&](Value operand) {
             return is_half(operand) || is_exact_in_half(module_, operand);
           });
  }

  const Function& function_;
  Module& module_;
  ValueSet chosen_;
  Users users_;
  Users sources_;        // the operands that are 32-bit floats
  Vector<Value> moves_;  // that could be chosen, and are not decorated
};

}  // namespace

uint64_t nearest_half(uint64_t single) {
  const FloatFormat half(16);
  const double value = FloatFormat(32).decode(single);
  return half.encode(std::isfinite(value) ? half.round(value, 0, spv::FPRoundingMode::RTE) : value);
}

Vector<Value> choose_half_instructions(const Function& function) { return HalfPlanner(function).run(); }

}  // namespace hone
