// Products of vectors and matrices, and the functions that GLSL defines by them.
//
// Each follows its formula, and rounds at every step. A device may take the steps in another order, so a result that
// was rounded counts only where the instruction lets an optimizer rearrange too.
#include <bit>

#include "passes/constants/operation.h"

namespace hone {
namespace {

class GeometryEvaluator {
 public:
  explicit GeometryEvaluator(ConstantOperation& operation)
      : operation_(operation), first_(operation.operands[0]), unit_(operation.float_unit(first_.width)) {}

  bool run() {
    constexpr Freedoms regrouping = {Freedom::Contract, Freedom::Reassociate};
    constexpr Freedoms approximation = {Freedom::Approximate};
    switch (operation_.op) {
      case Op::Transpose: return transpose();
      case Op::OuterProduct: return multiply(first_.count(), 1);
      case Op::Dot:
      case Op::VectorTimesMatrix: return multiply(1, first_.count()) && is_sure_with(regrouping);
      case Op::MatrixTimesVector:
      case Op::MatrixTimesMatrix: return multiply(first_.rows, first_.columns) && is_sure_with(regrouping);
      case Op::GlslCross: return cross() && is_sure_with(regrouping);
      case Op::GlslFaceForward: return face_forward() && is_sure_with(regrouping);
      case Op::GlslReflect: return reflect() && is_sure_with(regrouping);
      case Op::GlslDeterminant: return determinant() && is_sure_with(regrouping);
      case Op::GlslLength: return set_all(square_root(dot(0, 0))) && is_sure_with(approximation);
      case Op::GlslDistance: return distance() && is_sure_with(approximation);
      case Op::GlslNormalize: return normalize() && is_sure_with(approximation);
      case Op::GlslRefract: return refract() && is_sure_with(approximation);
      case Op::GlslMatrixInverse: return invert() && is_sure_with(approximation);
      default: return false;
    }
  }

 private:
  static constexpr uint32_t max_order = 4;

  bool is_sure_with(Freedoms freedoms) {
    unit_.require_exact_unless(freedoms);
    return unit_.holds();
  }

  Float get(size_t operand, uint32_t index) { return unit_.read(operation_.operands[operand][index]); }

  template <class Component>
  bool set_each(Component component) {
    return operation_.for_each_component([&](uint32_t i) { return unit_.write(component(i)); }) && unit_.holds();
  }
  bool set_all(Float value) {
    return set_each([&](uint32_t /*index*/) { return value; });
  }

  template <class Term>
  static Float sum(uint32_t count, Term term) {
    Float total = term(0);
    for (uint32_t i = 1; i < count; ++i) total = total + term(i);
    return total;
  }

  Float dot(size_t a, size_t b) {
    return sum(first_.count(), [&](uint32_t i) { return get(a, i) * get(b, i); });
  }

  bool transpose() {
    if (operation_.result.count() != first_.count()) return false;
    return operation_.for_each_component(
        [&](uint32_t i) { return first_.bits[i % first_.columns * first_.rows + i / first_.columns]; });
  }

  /// Takes the first operand for a matrix of `rows` by `inner`, and the second for one of `inner` rows.
  bool multiply(uint32_t rows, uint32_t inner) {
    const uint32_t columns = operation_.result.count() / rows;
    if (operation_.result.count() != rows * columns || operation_.operands[1].count() != inner * columns) return false;
    return set_each([&](uint32_t i) {
      return sum(inner, [&](uint32_t k) { return get(0, k * rows + i % rows) * get(1, i / rows * inner + k); });
    });
  }

  bool cross() {
    return set_each([&](uint32_t i) {
      const uint32_t j = (i + 1) % 3;
      const uint32_t k = (i + 2) % 3;
      return get(0, j) * get(1, k) - get(1, j) * get(0, k);
    });
  }

  bool distance() {
    return set_all(square_root(sum(first_.count(), [&](uint32_t i) {
      const Float difference = get(0, i) - get(1, i);
      return difference * difference;
    })));
  }

  bool normalize() {
    const Float length = square_root(dot(0, 0));
    return set_each([&](uint32_t i) { return get(0, i) / length; });
  }

  bool face_forward() {
    const bool faces_forward = dot(2, 1).value < 0;
    return set_each([&](uint32_t i) { return faces_forward ? get(0, i) : -get(0, i); });
  }

  bool reflect() {
    const Float twice_projected = 2 * dot(1, 0);
    return set_each([&](uint32_t i) { return get(0, i) - twice_projected * get(1, i); });
  }

  bool refract() {
    // The ratio may have a width of its own.
    const Numbers& ratio = operation_.operands[2];
    FloatUnit ratio_unit = operation_.float_unit(ratio.width);
    const Float eta = unit_.rounded(ratio_unit.read(ratio[0]).value);
    unit_.require(ratio_unit.holds());
    const Float cosine = dot(1, 0);
    const Float k = 1 - eta * eta * (1 - cosine * cosine);
    if (k.value < 0) return set_all(unit_.exact(0));
    const Float along_normal = eta * cosine + square_root(k);
    return set_each([&](uint32_t i) { return eta * get(0, i) - along_normal * get(1, i); });
  }

  bool is_square() const { return first_.rows == first_.columns && first_.rows <= max_order; }
  uint32_t all_lines() const { return (1U << first_.rows) - 1; }

  /// The determinant of the columns and rows whose bits are set. Recurses at most `max_order` deep.
  Float subdeterminant(uint32_t columns, uint32_t rows) {
    if (columns == 0) return unit_.exact(1);
    const auto column = static_cast<uint32_t>(std::countr_zero(columns));
    Float total = unit_.exact(0);
    bool subtracts = false;
    for (uint32_t left = rows; left != 0; left &= left - 1, subtracts = !subtracts) {
      const auto row = static_cast<uint32_t>(std::countr_zero(left));
      const Float term =
          get(0, column * first_.rows + row) * subdeterminant(columns & (columns - 1), rows & ~(1U << row));
      total = subtracts ? total - term : total + term;
    }
    return total;
  }

  bool determinant() { return is_square() && set_all(subdeterminant(all_lines(), all_lines())); }

  bool invert() {
    if (!is_square() || operation_.result.count() != first_.count()) return false;
    const Float whole = subdeterminant(all_lines(), all_lines());
    return set_each([&](uint32_t i) {
      const uint32_t column = i / first_.rows;
      const uint32_t row = i % first_.rows;
      const Float part = subdeterminant(all_lines() & ~(1U << row), all_lines() & ~(1U << column));
      return ((row + column) % 2 == 0 ? part : -part) / whole;
    });
  }

  ConstantOperation& operation_;
  const Numbers& first_;
  FloatUnit unit_;
};

}  // namespace

bool evaluate_geometry(ConstantOperation& operation) { return GeometryEvaluator(operation).run(); }

}  // namespace hone
