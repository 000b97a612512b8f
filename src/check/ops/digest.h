// Stands in for what the interpreter cannot compute: a texture, a traced ray, an imported function.
#pragma once

#include <cstdint>

#include "check/run/machine.h"

namespace hone::check {

/// A summary of operands, from which results are drawn. The results are continuous in float operands, so that noise
/// in those stays noise. They depend on nothing else, so instructions can be merged, copied and removed.
class Digest {
 public:
  Digest(Machine& machine, const Instruction& in, Lane lane, uint64_t kind)
      : machine_(machine), in_(in), lane_(lane), key_(kind) {}

  /// `role` tells the operands apart. A value of zero is the same as none.
  void add(uint64_t role, Scalar scalar, Cell cell);
  void add(uint64_t role, double value, State state);
  /// The first `count` cells of a value.
  void add(uint64_t role, const Operand& operand, uint32_t count = max_value_cells);

  [[nodiscard]] Cell draw(uint64_t index, Scalar scalar) const;
  /// Fills the instruction's result.
  void draw_result() const;

  /// Keeps the digest in an object of two handles, such as a ray query, and takes it up again.
  void save(Address address) const;
  void resume(Address address);

 private:
  Machine& machine_;
  const Instruction& in_;
  Lane lane_;
  uint64_t key_;
  double phase_ = 0;
  bool has_floats_ = false;
  State state_ = State::Defined;
};

}  // namespace hone::check
