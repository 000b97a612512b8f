// Finds the patterns that an instruction matches. A decision tree picks those of its shape, in a few steps however
// many rules there are. Each is then confirmed: names, literals, types and freedoms.
#pragma once

#include "passes/algebraic/lanes.h"

namespace hone::algebra {

struct Match {
  const Rule* rule;
  std::array<Value, max_names> names;
  std::array<uint8_t, max_unknowns> unknowns;
  std::array<Value, max_terms> values;  // one for each term of the pattern
  std::span<const Term> terms;

  Value root() const { return values[0]; }
  Shape shape(const Term& term) const {
    return {unknowns[term.unknowns[0]], unknowns[term.unknowns[1]], unknowns[term.unknowns[2]],
            unknowns[term.unknowns[3]]};
  }

  /// Visits the instructions that the pattern looks into, and their terms.
  template <class Predicate>
  bool all_operations(Predicate holds) const {
    for (size_t i = 0; i < terms.size(); ++i) {
      if (terms[i].kind == TermKind::Operation && !holds(values[i], terms[i])) return false;
    }
    return true;
  }
};

class Matcher {
 public:
  Matcher(const Module& module, const RuleTable& table, const Root* roots)
      : module_(module), table_(table), roots_(roots) {}

  /// Whether any pattern starts with this opcode.
  bool may_match(Op op) const { return roots_[table_.keys[static_cast<unsigned>(op)]].children != 0; }

  /// The patterns of the instruction's shape, in the order in which to try them.
  std::span<const uint16_t> candidates(Value root) const;

  /// Finds the value for each term and name. That is enough to test the rule's condition, which fails most often.
  bool bind(const Pattern& pattern, Value root, Match& match) const;
  /// Tests types, literals, decorations and freedoms.
  bool confirm(Match& match) const;

 private:
  unsigned key(const Inst& inst) const;
  bool has_operands_of(const Term& term, const Inst& inst) const;
  bool bind_shapes(Match& match) const;
  bool is_literal(const Term& term, Value value, Shape shape) const;
  bool is_identity(Value value, Shape shape) const;
  bool is_granted(Value value, Freedoms needs) const;

  const Module& module_;
  const RuleTable table_;  // a copy saves a load at each step
  const Root* roots_;
};

bool has_only_harmless_annotations(const Module& module, Value value);

/// Whether all of an instruction's decorations are flags, or else its fast-math mode.
inline bool has_only_permissions(const Module& module, Value value) {
  return !module[value].has(Flag::Decorated) || has_only_harmless_annotations(module, value);
}

}  // namespace hone::algebra
