// Which values have more than one use in a function, debug information aside.
#pragma once

#include "ir/value_map.h"
#include "ir/walks.h"

namespace hone {

class SharedValues {
 public:
  /// How to count an operand that repeats the one before it, as in a square or a splat.
  enum class Repeats : uint8_t { Count, AreFree };

  SharedValues(const Function& function, Repeats repeats) : uses_(function.module()) {
    const Module& module = function.module();
    const bool are_free = repeats == Repeats::AreFree;
    for_each_instruction(function, [&](Value user) {
      if (is_debug(module.op(user))) return;
      Value previous{};
      module.for_each_operand_or_none(module[user], [&](Value operand) {
        add_use(operand == previous ? Value{} : operand);
        previous = are_free ? operand : Value{};
      });
    });
  }

  bool is_shared(Value value) const { return uses_.has(value, Several); }
  bool has_one_use(Value value) const { return uses_.has(value, One); }

  void add_use(Value value) { uses_.set(value, uses_[value] == None ? One : Several); }
  void add_uses_of(Value replaced, Value value) {
    if (uses_[replaced] != None) add_use(value);
    if (is_shared(replaced)) add_use(value);
  }

 private:
  enum Uses : uint8_t { None, One, Several };

  ValueMarks<Uses, Several> uses_;
};

}  // namespace hone
