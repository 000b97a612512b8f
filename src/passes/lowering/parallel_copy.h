// Copies into variables that are meant to happen all at once.
#pragma once

#include "passes/lowering/storage.h"

namespace hone {

class ParallelCopy {
 public:
  ParallelCopy(Function& function, Storage& storage)
      : storage_(storage),
        copies_(function.arena()),
        ready_(function.arena()),
        writers_(function.module()),
        readers_(function.module()) {}

  /// Copies `value`, which is in the variable `from` unless that is none. Copies to one variable must be equal.
  void add(Value to, Value from, Value value);

  /// Lays the copies down in an order in which none overwrites what another has yet to read, and forgets them. In a
  /// cycle, such as a swap, one load comes ahead of its turn.
  void emit_before(Value position);

 private:
  struct Copy {
    Value to;  // none once it is done
    Value from;
    Value value;
  };

  void read(Copy& copy, Value position);
  void emit_ready(Value position);

  Storage& storage_;
  Vector<Copy> copies_;
  Vector<uint32_t> ready_;
  ValueMap<uint32_t> writers_;  // the number of the copy to each variable, from 1
  ValueMap<uint32_t> readers_;  // how many copies have yet to read each variable
};

}  // namespace hone
