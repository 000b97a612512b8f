// The algebraic rules as tools/compile_rules.py writes them. docs/rules.md describes the language.
//
// The tables hold indices and no pointers, so they cost nothing until a page of them is read.
#pragma once

#include "ir/float_modes.h"

namespace hone::algebra {

inline constexpr unsigned max_names = 8;
inline constexpr unsigned max_unknowns = 16;
inline constexpr unsigned max_terms = 16;

/// A rule that names any of these waits for the late walk.
enum class Occasion : uint8_t { UsedOnce, FuseMultiplyAdd };
using Occasions = EnumSet<Occasion, uint8_t>;

/// What the decision tree sees of a value. `Zero` has either sign. The keys of opcodes follow these.
enum Key : uint8_t { NoKey, Zero, One, MinusOne, OtherConstant, FirstOpcode };

/// A fork, or with `leaf_bit` a place in `leaves`, which holds a count and then as many patterns.
using NodeIndex = uint16_t;
inline constexpr NodeIndex leaf_bit = 0x8000;

struct Fork {
  uint16_t path;      // operand positions, two bits each from the lowest, and then a 1
  uint16_t turns;     // a place in `turns`, which says for each key which child to take
  uint16_t children;  // a place in `children`
};

/// The forks on an instruction's first two operands, as one step: nearly every search takes them, and ends there.
struct Root {
  std::array<uint16_t, 2> turns;  // for each operand, as in a fork
  uint16_t stride;                // between the children of neighbouring turns of the first
  uint16_t children;              // zero if no pattern starts with this key
};

enum class Kind : uint8_t { Other, Bool, Int, Float };

/// Kind, width, rows and columns: all of a type but its signedness.
using Shape = std::array<uint8_t, 4>;

enum class TermKind : uint8_t { Operation, Variable, Literal, Identity, Computed };

/// Each side of a rule is its terms in preorder.
struct Term {
  TermKind kind;
  uint8_t name;   // the slot that it binds or reads. 0 is the matched instruction, and binds nothing
  uint8_t count;  // of operands, or of a literal's lanes
  bool has_floats;
  uint8_t parent;    // the operation above, counted from the first term of the side
  uint8_t position;  // among that one's operands
  Op op;
  uint16_t detail;  // the lane of an extract, a literal's place in `numbers`, or a formula's in `steps`
  Shape unknowns;   // which of the rule's unknowns each part of its shape is
};

// clang-format off
enum class Calculation : uint8_t {
  Number,
  // Of a named value.
  Unsigned, Signed, Real, Width, AllOnes,
  KnownZeros, KnownOnes, UnsignedMin, UnsignedMax, SignedMin, SignedMax, FloatMin, FloatMax, IsNumber, IsIntegral,
  MayFail,
  // Of other steps, which are worked out only if needed.
  And, Or, Choose,
  // Of one other step.
  Not, Negate, BitNot, IsPowerOfTwo, Log2, NegateReal, AbsReal, IsPowerOfTwoReal,
  // Of two.
  Add, Subtract, Multiply, BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight, Equal, Less, LessSigned,
  AddReal, SubtractReal, MultiplyReal, DivideReal, EqualReal, LessReal,
};
// clang-format on

struct CalculationStep {
  Calculation calculation;
  std::array<uint16_t, 3> operands;
};

struct Rule {
  uint16_t name;  // a place in `names`
  Freedoms needs;
  Occasions when;
  uint16_t condition;  // a place in `steps`, or 0
  uint16_t result;     // a place in `terms`
  uint16_t choices;    // a place in `choices`, which has for each unknown bit n - 1 set if it may be n
};

/// One of the commuted forms of a rule.
struct Pattern {
  uint16_t rule;
  uint16_t terms;
  uint16_t term_count;
};

struct RuleTable {
  const uint8_t* keys;      // by opcode
  const Root* early_roots;  // by key
  const Root* late_roots;
  const Fork* forks;
  const uint8_t* turns;
  const NodeIndex* children;
  const uint16_t* leaves;
  const Pattern* patterns;
  const Rule* rules;
  const Term* terms;
  const uint64_t* choices;
  const CalculationStep* steps;
  const uint64_t* numbers;
  const char* names;
};

constexpr std::array<uint8_t, op_count> keys_of(std::initializer_list<Op> opcodes) {
  std::array<uint8_t, op_count> keys{};
  uint8_t key = FirstOpcode;
  for (const Op op : opcodes) keys[static_cast<unsigned>(op)] = key++;
  for (const Op op : {Op::Constant, Op::ConstantComposite, Op::ConstantNull, Op::ConstantTrue, Op::ConstantFalse}) {
    keys[static_cast<unsigned>(op)] = OtherConstant;
  }
  return keys;
}

/// Compiled from rules/*.rules.
extern const RuleTable standard_rules;

}  // namespace hone::algebra
