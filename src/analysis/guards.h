// What the branches that lead to a block have found out about a value.
#pragma once

#include "analysis/comparison.h"
#include "analysis/dominance.h"
#include "ir/value_map.h"

namespace hone {

/// A boolean and what it is known to be. Without a value, nothing is known.
struct Premise {
  Value condition{};
  bool is_true = false;
};

/// What holds on the way along one of a block's edges in.
Premise premise_on(const Function& function, Edge in);

/// The comparison of `subject` with `other` holds. For a boolean there may be no other, which stands for false.
struct Relation {
  Value subject;
  Value other;
  Comparison comparison;
  Value source;  // the instruction that compared them

  Relation swapped() const { return {other, subject, comparison.swapped(), source}; }
};

/// A few relations. Those that find no room are dropped, which loses knowledge and keeps time linear.
class Relations {
 public:
  Relations() = default;
  /// Takes a premise apart, through negations, true ands and false ors. Each comparison is there both ways round.
  Relations(const Module& module, Premise premise);

  void add(const Relation& relation) {
    if (size_ < capacity) items_[size_++] = relation;
  }
  const Relation* begin() const { return items_.data(); }
  const Relation* end() const { return items_.data() + size_; }

 private:
  static constexpr size_t capacity = 16;

  std::array<Relation, capacity> items_;
  size_t size_ = 0;
};

/// Files the conditions above a block under their subjects when the block is first asked about. In a walk down the
/// dominator tree they have their final form by then.
class Guards {
 public:
  Guards(const Function& function, const Dominance& dominance);

  /// The relations of `subject` that hold in `block`, innermost first.
  Relations on(Value subject, const Block* block);

 private:
  struct Guard {
    Relation relation;
    const Block* block;  // it holds in all that this dominates
    uint32_t previous;   // the guard on the same subject that was filed before
    uint32_t outer;      // the nearest one that holds here too
  };

  void file_down_to(const Block* block);
  void file(const Block* block);
  uint32_t innermost(Value subject, const Block* block) const;

  const Function& function_;
  const Dominance& dominance_;
  Vector<Guard> guards_;  // lists end at index 0
  ValueMap<uint32_t> latest_;
  Vector<bool> is_filed_;
  Vector<const Block*> path_;
};

}  // namespace hone
