// A table of small numbers that fits one integer, where a look-up is a shift and a mask.
//
//   int[](3, 0, 2, 1)[i]      =>      0b01'10'00'11 >> (i << 1) & 3
#pragma once

#include <optional>

#include "ir/builder.h"

namespace hone {

class PackedTable {
 public:
  /// None unless `table` is a constant array of booleans, integers or whole floats that fits 32 bits, or 64 in a module
  /// that has such integers.
  static std::optional<PackedTable> pack(Module& module, Value table);

  Value look_up(Builder& builder, Value index) const;

 private:
  PackedTable(Module& module, Type element) : module_(&module), element_(element) {}

  Value field(Builder& builder, Value index, Type type) const;

  Module* module_;
  Type element_;
  Value uniform_{};  // the value of every element, if they are all equal
  uint64_t word_ = 0;
  int64_t bias_ = 0;  // what each field lacks
  unsigned field_width_ = 0;
  unsigned word_width_ = 32;
};

}  // namespace hone
