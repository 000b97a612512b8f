// Follows the line and scope instructions, which say where the instructions after them came from.
#pragma once

#include "binary/decoder.h"

namespace hone {

class LocationReader {
 public:
  explicit LocationReader(Decoder& decoder) : decoder_(decoder), module_(decoder.module()) {}

  /// Takes OpLine or OpNoLine.
  void read_line();
  /// Takes an instruction of a debug set, if it is a line or a scope.
  bool read_debug_location();

  LocationId current() {
    if (is_new_) settle();
    return id_;
  }
  void apply(Value value) {
    if (current() != 0) module_.set_location(value, id_);
  }

  /// Lines and scopes end with their block.
  void reset() {
    if (id_ == 0 && !is_new_) return;
    current_ = {};
    id_ = 0;
    is_new_ = false;
  }

 private:
  void settle();
  Value operand(size_t index);

  Decoder& decoder_;
  Module& module_;
  Location current_{};
  LocationId id_ = 0;
  bool is_new_ = false;
};

}  // namespace hone
