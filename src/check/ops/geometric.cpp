// Products of vectors and matrices, and the functions that are defined by them.
#include <algorithm>
#include <array>
#include <cmath>

#include "check/ops/componentwise.h"
#include "check/ops/ops.h"

namespace hone::check {
namespace {

/// One lane's view of an instruction's operands and result.
class Formula {
 public:
  Formula(Alu& alu, const Instruction& in, const FloatUnit& unit, Lane lane)
      : alu_(alu), in_(in), unit_(unit), lane_(lane) {}

  [[nodiscard]] Real get(size_t operand, size_t component = 0) const {
    return unit_.read(alu_.at(in_[operand], component, lane_));
  }
  void set(size_t component, Real value) const { alu_.at(in_.result, component, lane_) = unit_.write(value); }

  template <class Component>
  void set_each(Component component) const {
    for (uint32_t i = 0; i < in_.result.cells; ++i) set(i, component(i));
  }

  [[nodiscard]] uint32_t cells(size_t operand) const { return in_[operand].cells; }
  /// Of a matrix.
  [[nodiscard]] uint32_t rows(size_t operand) const {
    return in_[operand].type->element ? std::max(in_[operand].type->element->cells, 1U) : 1;
  }

  template <class Term>
  static Real sum(uint32_t count, Term term) {
    Real total = term(0);
    for (uint32_t i = 1; i < count; ++i) total = total + term(i);
    return total;
  }
  [[nodiscard]] Real dot(size_t a, size_t b) const {
    return sum(cells(a), [&](uint32_t i) { return get(a, i) * get(b, i); });
  }

 private:
  Alu& alu_;
  const Instruction& in_;
  const FloatUnit& unit_;
  Lane lane_;
};

template <void (*Compute)(const Formula&)>
void each_lane(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in.result.scalar(), in).loosened();
  for (const Lane lane : alu.active) Compute(Formula(alu, in, unit, lane));
}

// The largest matrices have four columns. Anything larger is invalid, and must not take cubic time.
constexpr uint32_t max_order = 4;

/// Matrices are stored by column. A vector is one column on the right, and one row on the left.
void multiply(const Formula& f, uint32_t rows, bool is_never_exact = false) {
  const uint32_t inner = std::min(f.cells(0) / rows, max_order);
  f.set_each([&](uint32_t i) {
    double largest = 0;
    const Real total = Formula::sum(inner, [&](uint32_t k) {
      const Real term = f.get(0, k * rows + i % rows) * f.get(1, i / rows * inner + k);
      largest = std::max(largest, std::abs(term.value));
      return term;
    });
    return is_never_exact ? total.unit->approximate(total.value, total.state, largest) : total;
  });
}

void matrix_times_vector(const Formula& f) { multiply(f, f.rows(0)); }
// (A * B) * v may become A * (B * v), where terms that cancel exactly here are rounded at the magnitude of v.
void matrix_times_matrix(const Formula& f) { multiply(f, f.rows(0), true); }
void vector_times_matrix(const Formula& f) { multiply(f, 1); }
void outer_product(const Formula& f) { multiply(f, std::max(f.cells(0), 1U)); }
void dot(const Formula& f) { f.set(0, f.dot(0, 1)); }
void length(const Formula& f) { f.set(0, square_root(f.dot(0, 0))); }

void distance(const Formula& f) {
  f.set(0, square_root(Formula::sum(f.cells(0), [&](uint32_t i) {
          const Real difference = f.get(0, i) - f.get(1, i);
          return difference * difference;
        })));
}

void normalize(const Formula& f) {
  const Real norm = square_root(f.dot(0, 0));
  f.set_each([&](uint32_t i) { return f.get(0, i) / norm; });
}

void cross(const Formula& f) {
  f.set_each([&](uint32_t i) {
    const uint32_t next = (i + 1) % 3;
    const uint32_t last = (i + 2) % 3;
    return i < 3 ? f.get(0, next) * f.get(1, last) - f.get(1, next) * f.get(0, last) : f.get(0).with(0);
  });
}

void face_forward(const Formula& f) {
  const Real facing = f.dot(2, 1);
  f.set_each([&](uint32_t i) { return depending_on(facing.value < 0 ? f.get(0, i) : -f.get(0, i), facing); });
}

void reflect(const Formula& f) {
  const Real twice = 2.0 * f.dot(1, 0);
  f.set_each([&](uint32_t i) { return f.get(0, i) - twice * f.get(1, i); });
}

// The ratio may have a width of its own.
void refract(Alu& alu, const Instruction& in) {
  const FloatUnit unit = alu.float_unit(in.result.scalar(), in).loosened();
  const FloatUnit ratio_unit = alu.float_unit(in[2].scalar(), in);
  for (const Lane lane : alu.active) {
    const Formula f(alu, in, unit, lane);
    const Real ratio = ratio_unit.read(alu.at(in[2], 0, lane));
    const Real eta = unit.rounded(ratio.value, ratio.state);
    const Real cosine = f.dot(1, 0);
    const Real k = 1.0 - eta * eta * (1.0 - cosine * cosine);
    f.set_each([&](uint32_t i) {
      return k.value < 0 ? k.with(0) : eta * f.get(0, i) - (eta * cosine + square_root(k)) * f.get(1, i);
    });
  }
}

/// The determinant of the columns and rows of operand 0 whose bits are set.
Real minor_of(const Formula& f, uint32_t columns, uint32_t rows) {
  if (columns == 0) return f.get(0).unit->constant(1);
  const auto column = static_cast<uint32_t>(std::countr_zero(columns));
  Real total = f.get(0).unit->constant(0);
  bool negates = false;
  for (uint32_t row = 0; row < max_order; ++row) {
    if ((rows >> row & 1) == 0) continue;
    const Real term = f.get(0, column * f.rows(0) + row) * minor_of(f, columns & (columns - 1), rows & ~(1U << row));
    total = negates ? total - term : total + term;
    negates = !negates;
  }
  return total;
}

uint32_t all_rows(const Formula& f) { return (1U << std::min(f.rows(0), max_order)) - 1; }

void determinant(const Formula& f) { f.set(0, minor_of(f, all_rows(f), all_rows(f))); }

void inverse(const Formula& f) {
  const uint32_t all = all_rows(f);
  const Real whole = minor_of(f, all, all);
  f.set_each([&](uint32_t i) {
    const uint32_t column = i / f.rows(0) % max_order;
    const uint32_t row = i % f.rows(0) % max_order;
    const Real cofactor = minor_of(f, all & ~(1U << row), all & ~(1U << column));
    return undefined_if(whole.value == 0, ((row + column) % 2 == 0 ? cofactor : -cofactor) / whole);
  });
}

}  // namespace

Calculation geometric_calculation(Op op) {
  switch (op) {
    case Op::Dot: return each_lane<dot>;
    case Op::MatrixTimesVector: return each_lane<matrix_times_vector>;
    case Op::MatrixTimesMatrix: return each_lane<matrix_times_matrix>;
    case Op::VectorTimesMatrix: return each_lane<vector_times_matrix>;
    case Op::OuterProduct: return each_lane<outer_product>;
    case Op::GlslLength:
    case Op::ClLength:
    case Op::ClFastLength: return each_lane<length>;
    case Op::GlslDistance:
    case Op::ClDistance:
    case Op::ClFastDistance: return each_lane<distance>;
    case Op::GlslNormalize:
    case Op::ClNormalize:
    case Op::ClFastNormalize: return each_lane<normalize>;
    case Op::GlslCross:
    case Op::ClCross: return each_lane<cross>;
    case Op::GlslFaceForward: return each_lane<face_forward>;
    case Op::GlslReflect: return each_lane<reflect>;
    case Op::GlslRefract: return refract;
    case Op::GlslDeterminant: return each_lane<determinant>;
    case Op::GlslMatrixInverse: return each_lane<inverse>;
    default: return nullptr;
  }
}

}  // namespace hone::check
