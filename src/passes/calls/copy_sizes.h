// How many words a function takes, and how many a copy of it would take in place of a call, once that is cleaned.
#pragma once

#include "ir/function.h"
#include "ir/value_map.h"

namespace hone {

/// Each estimate is one walk over the function, which follows the arguments through it. Debug instructions count for
/// nothing.
class CopySizes {
 public:
  struct Site {
    int64_t call = 0;  // with what only packs its arguments and unpacks its results
    int64_t copy = 0;
    int64_t shared = 0;  // the part of the copy that those estimated before it compute too
  };

  /// With `folds`, a copy is going to be simplified.
  CopySizes(Function& function, bool folds);

  /// The operands that each estimate looks at.
  uint64_t operand_count() const { return operand_count_; }

  int64_t whole_function();
  /// The call must have the types that the function declares.
  Site at(Value call);

 private:
  /// What is known of one of the function's values at the call in hand.
  struct Fact {
    Value equal{};        // a global, or a value of the caller
    uint64_t number = 0;  // the same for equal values; zero if it depends on more than arguments and globals
    bool is_constant = false;
  };

  /// The edges into a block that do not fold away.
  struct Arrivals {
    uint32_t count = 0;
    bool has_fork = false;
  };

  struct Computation {
    uint64_t number;
    const Block* site;

    explicit operator bool() const { return site != nullptr; }
  };

  void list_code();
  void note_uses(const Inst& user);
  Fact fact(Value value) const;
  void learn(Value value, Fact learned);
  void walk();
  int64_t words_of_exit(const Block* block);
  int64_t words_left_of(Value value, const Block* block);
  bool is_promoted_access(const Inst& inst) const;
  bool folds_extract(Value extract);
  Value evaluate(const Inst& inst);
  uint64_t number_of(const Inst& inst) const;
  const Block* earlier_site_of(uint64_t number);
  int64_t words_shared(const Inst& inst, uint64_t number);

  Function& function_;
  Module& module_;
  bool folds_;
  ValueMap<uint32_t> is_promoted_;    // the pointer parameters that will not stay pointers
  ValueMap<uint32_t> is_used_whole_;  // the parameters that are not only taken apart
  ValueMap<uint32_t> is_unpacked_;    // the aggregates that are made only to be returned
  HashTable<Computation> computations_;
  Vector<Value> code_;       // all but terminators and debug instructions, of which there can be any number
  Vector<uint32_t> starts_;  // where each block starts in `code_`, and then where the last ends
  uint64_t operand_count_ = 0;

  Value call_{};
  Site site_;
  uint32_t returns_ = 0;
  ValueMap<uint32_t> fact_index_;
  Vector<Fact> facts_;
  Vector<Arrivals> arrivals_;  // by block
};

}  // namespace hone
