// Cooperative matrices. Element `i`, counted by rows, is component `i / 32` of lane `i % 32` of each subgroup.
// Arithmetic on single elements therefore needs nothing from this file.
#include <algorithm>
#include <vector>

#include "check/ops/componentwise.h"
#include "check/ops/groups.h"
#include "check/ops/ops.h"
#include "check/run/machine.h"

namespace hone::check {
namespace {

/// Calls `visit(component, row, column)` for the lane's elements.
template <class Visit>
void for_each_element(const Type& matrix, Lane lane, Visit visit) {
  for (uint32_t i = lane % subgroup_size; i < matrix.rows * matrix.columns; i += subgroup_size) {
    visit(i / subgroup_size, i / matrix.columns, i % matrix.columns);
  }
}

/// Components beyond the matrix exist where its size is no multiple of the subgroup's.
void clear(Machine& machine, const Operand& matrix, Lane lane) {
  if (matrix.cells != 0) machine.at(matrix, matrix.cells - 1, lane) = {};
}

template <bool Stores>
void transfer(Machine& machine, const Instruction& in) {
  const bool is_khr = in.op == Op::CooperativeMatrixLoadKHR || in.op == Op::CooperativeMatrixStoreKHR;
  const Operand& matrix = Stores ? in[1] : in.result;
  const size_t first = Stores ? 2 : 1;
  const Operand& layout = in[is_khr ? first : first + 1];
  const Operand& stride = in[is_khr ? first + 1 : first];
  const Scalar scalar = matrix.scalar();
  // The stride counts what the pointer points to, which need not be the matrix's component type.
  const uint64_t unit = in[0].type->op == Op::TypePointer ? in[0].pointee->size : byte_size(scalar);
  for (const Lane lane : machine.active) {
    const Cell pointer = machine.at(in[0], 0, lane);
    const Cell step = stride.type == &void_type ? Cell{} : machine.at(stride, 0, lane);
    if (!machine.require_defined({0, pointer.state | step.state}, lane, in)) continue;
    const bool by_column = machine.at(layout, 0, lane).bits == 1;
    if (!Stores) clear(machine, matrix, lane);
    for_each_element(*matrix.type, lane, [&](uint32_t component, uint64_t row, uint64_t column) {
      if (by_column) std::swap(row, column);
      const Address address = pointer.bits + row * step.bits * unit + column * byte_size(scalar);
      if (Stores) {
        machine.store(lane, address, scalar, machine.at(matrix, component, lane));
      } else {
        machine.at(matrix, component, lane) = machine.load(lane, address, scalar);
      }
    });
  }
}

/// One subgroup's matrix. What inactive lanes hold is undefined.
std::vector<Cell> gather(Machine& machine, const Operand& matrix, Group lanes) {
  std::vector<Cell> elements(size_t{matrix.type->rows} * matrix.type->columns, undefined_cell);
  for (const Lane lane : lanes) {
    for_each_element(*matrix.type, lane, [&](uint32_t component, size_t row, size_t column) {
      elements[row * matrix.type->columns + column] = machine.at(matrix, component, lane);
    });
  }
  return elements;
}

class Product {
 public:
  Product(Machine& machine, const Instruction& in, Group lanes)
      : in_(in),
        unit_(machine.float_unit(in.result.scalar(), in).loosened()),
        a_(gather(machine, in[0], lanes)),
        b_(gather(machine, in[1], lanes)),
        inner_(in[0].type->columns),
        columns_(in[1].type->columns) {}

  [[nodiscard]] Cell add_to(Cell start, size_t row, size_t column) const {
    return is_float(unit_.format()) ? sum_floats(start, row, column) : sum_integers(start, row, column);
  }

 private:
  [[nodiscard]] bool has(CooperativeMatrixOperands flag) const { return has_bit(in_[3].word, flag); }

  // The precision of the products and of the sum is up to the implementation.
  [[nodiscard]] Cell sum_floats(Cell start, size_t row, size_t column) const {
    double sum = decode_float(start.bits, in_[2].scalar());
    double scale = std::abs(sum);
    State state = start.state;
    for (size_t k = 0; k < inner_; ++k) {
      const Cell a = a_[row * inner_ + k];
      const Cell b = b_[k * columns_ + column];
      const double product = decode_float(a.bits, in_[0].scalar()) * decode_float(b.bits, in_[1].scalar());
      sum += product;
      scale = std::max(scale, std::abs(product));
      state |= a.state | b.state;
    }
    return unit_.write(unit_.approximate(sum, state, scale));
  }

  [[nodiscard]] Cell sum_integers(Cell start, size_t row, size_t column) const {
    const auto extend = [&](Cell cell, size_t operand, CooperativeMatrixOperands is_signed) {
      return has(is_signed) ? static_cast<uint64_t>(sign_extend(cell.bits, in_[operand].width())) : cell.bits;
    };
    Cell sum{0, start.state};
    for (size_t k = 0; k < inner_; ++k) {
      const Cell a = a_[row * inner_ + k];
      const Cell b = b_[k * columns_ + column];
      sum.bits += extend(a, 0, CooperativeMatrixOperands::MatrixASignedComponentsKHR) *
                  extend(b, 1, CooperativeMatrixOperands::MatrixBSignedComponentsKHR);
      sum.state |= a.state | b.state;
    }
    const unsigned width = in_.result.width();
    const Int left{sum.bits & low_bits(width), width};
    const Int right{extend(start, 2, CooperativeMatrixOperands::MatrixCSignedComponentsKHR) & low_bits(width), width};
    if (!has(CooperativeMatrixOperands::SaturatingAccumulationKHR))
      return {(left.u + right.u) & low_bits(width), sum.state};
    return {saturating_add(left, right, has(CooperativeMatrixOperands::MatrixResultSignedComponentsKHR)), sum.state};
  }

  const Instruction& in_;
  FloatUnit unit_;
  std::vector<Cell> a_;
  std::vector<Cell> b_;
  size_t inner_;
  size_t columns_;
};

void multiply_add(Machine& machine, const Instruction& in) {
  const Type& result = *in.result.type;
  const Type& a = *in[0].type;
  const Type& b = *in[1].type;
  const uint64_t work = uint64_t{result.cells} * a.columns * machine.active.size() / 2;
  if (a.rows != result.rows || b.columns != result.columns || a.columns != b.rows || work > uint64_t{1} << 26) {
    for (const Lane lane : machine.active) machine.give_up(lane, in, "has matrices that are too large or do not fit");
    return;
  }
  machine.charge(work);
  for_each_group(machine, subgroup_size, [&](Group lanes) {
    const Product product(machine, in, lanes);
    for (const Lane lane : lanes) {
      clear(machine, in.result, lane);
      for_each_element(result, lane, [&](uint32_t component, size_t row, size_t column) {
        machine.at(in.result, component, lane) = product.add_to(machine.at(in[2], component, lane), row, column);
      });
    }
  });
}

}  // namespace

Action cooperative_matrix_action(Op op) {
  switch (op) {
    case Op::CooperativeMatrixLoadKHR:
    case Op::CooperativeMatrixLoadNV: return transfer<false>;
    case Op::CooperativeMatrixStoreKHR:
    case Op::CooperativeMatrixStoreNV: return transfer<true>;
    case Op::CooperativeMatrixMulAddKHR:
    case Op::CooperativeMatrixMulAddNV: return multiply_add;
    default: return nullptr;
  }
}

}  // namespace hone::check
