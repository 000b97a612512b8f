// Choosing between two values without a branch, in the forms that the module's version has.
//
// Before SPIR-V 1.4 a vector needs a vector of conditions, and an aggregate is chosen member by member.
#pragma once

#include "ir/builder.h"

namespace hone {

/// Adds up what a `SelectBuilder` would make for one condition.
class SelectBill {
 public:
  explicit SelectBill(const Module& module) : module_(module) {}

  /// Returns whether the two can be chosen between at all.
  bool add(Value if_true, Value if_false);

  /// In the unit of `cost`.
  unsigned work() const { return work_; }
  /// Beyond one for each choice.
  unsigned extra_instructions() const { return extra_instructions_; }

 private:
  bool add_plain(Type type);

  const Module& module_;
  unsigned work_ = 0;
  unsigned extra_instructions_ = 0;
  uint32_t splat_widths_ = 0;  // a bit for each size of vector that has its conditions
};

class SelectBuilder {
 public:
  /// `condition` is one that the code has branched on, so it is not poison wherever the choice matters.
  SelectBuilder(Function& function, Value position, Value condition)
      : function_(function),
        module_(function.module()),
        builder_(Builder::before(function, position)),
        condition_(condition),
        splats_(function.arena()) {}

  /// What is made takes `flags`.
  Value choose(Value if_true, Value if_false, Flags flags = {});

 private:
  Value choose_boolean(Value if_true, Value if_false);
  Value choose_members(Value if_true, Value if_false);
  Value member(Value aggregate, uint32_t index);
  Value select(Value if_true, Value if_false);
  Value splat_condition(uint32_t width);
  Value emit(Op op, Type type, Ids ids);

  Function& function_;
  Module& module_;
  Builder builder_;
  Value condition_;
  Flags flags_;
  Vector<Value> splats_;
};

}  // namespace hone
