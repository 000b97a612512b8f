// Turns scalar operations that only rebuild a vector into one vector operation.
//
//   construct(a.x * b.x + 1, a.y * b.y + 2)  =>  a * b + (1, 2)
//   construct(a.z * s, a.y * s, a.x * s, w)  =>  construct(VectorTimesScalar(a.zyx, s), w)
//
// The same operations run on the same numbers in the same block, only later. The scalar ones are left dead.
#include <algorithm>

#include "analysis/demands.h"
#include "analysis/shared_values.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/effects.h"
#include "passes/passes.h"

namespace hone {
namespace {

/// Whether the opcode, with a vector in place of each operand, does to each component what it does to a scalar.
bool has_vector_form(Op op) {
  const bool keeps_scalar_operands =
      op == Op::VectorTimesScalar || (op >= Op::BitFieldInsert && op <= Op::BitFieldUExtract);
  return has_scalar_form(op) && effect(op) == Effect::Pure && !keeps_scalar_operands;
}

class Vectorizer {
 public:
  explicit Vectorizer(Function& function)
      : function_(function), module_(function.module()), bundles_(function.arena()) {}

  void run() {
    for (const Block* block : function_.blocks()) {
      for (const Value value : function_.instructions(block)) {
        const Inst& inst = module_[value];
        if (inst.op == Op::CompositeConstruct && is_vector(module_, inst.type) && !inst.has(Flag::Decorated))
          visit(value);
      }
    }
  }

 private:
  static constexpr uint32_t widest = 4;

  /// Scalars of one type that are wanted as a vector, and the cheapest way to get that.
  struct Bundle {
    enum class Way : uint8_t { Construct, Constant, Existing, Shuffle, Operation, Scalar };

    std::array<Value, widest> lanes{};
    Way way = Way::Construct;
    int saving = 0;              // in instructions, with all that lies below
    uint32_t first_operand = 0;  // the bundles of an operation's operands follow each other
    bool is_needed = false;
    Value made{};
  };
  using Way = Bundle::Way;

  void visit(Value construct) {
    construct_ = construct;
    const std::span<const Value> parts = module_.operands(construct);
    Vector<Value> fewer(function_.arena());
    size_t copied = 0;
    for (size_t start = 0; start < parts.size(); start += width_) {
      width_ = 1;
      while (width_ < widest && start + width_ < parts.size() && are_twins(parts[start], parts[start + width_]))
        ++width_;
      const bool is_whole = width_ == parts.size() && width_ == member_count(module_, module_.type(construct));
      if (width_ == 1 || plan(parts.subspan(start, width_), is_whole) <= 0) continue;
      const Value vector = build();
      note_fired(module_, Transformation::Algebraic);
      if (is_whole && module_.type(vector) == module_.type(construct)) return function_.replace(construct, vector);
      fewer.append(parts.subspan(copied, start - copied));
      fewer.push_back(vector);
      copied = start + width_;
    }
    if (fewer.empty()) return;
    fewer.append(parts.subspan(copied));
    function_.rewrite(construct, Op::CompositeConstruct, fewer);
  }

  bool is_plain_scalar(Type type) const {
    const Inst& inst = module_[type];
    return (inst.op == Op::TypeFloat || inst.op == Op::TypeInt || inst.op == Op::TypeBool) &&
           !inst.has(Flag::StorageOnly);
  }

  /// Whether one vector instruction can stand for both. What feeds an invariant output may not depend on use counts.
  bool are_twins(Value first, Value second) const {
    const Inst& a = module_[first];
    const Inst& b = module_[second];
    if (a.op != b.op || !has_vector_form(a.op) || a.type != b.type || !is_plain_scalar(a.type)) return false;
    constexpr Flags meaningful = obligations | permissions | Flags{Flag::Decorated};
    if ((a.flags & meaningful) != (b.flags & meaningful) || a.has(Flag::Invariant)) return false;
    if (a.has(Flag::Decorated) && !same_decorations(module_, first, second)) return false;
    // From another block, the work could move into a loop.
    if (module_.block(first) != module_.block(construct_) || module_.block(second) != module_.block(construct_))
      return false;
    return std::ranges::equal(module_.operands(a), module_.operands(b), [&](Value x, Value y) {
      return module_.type(x) == module_.type(y) && is_plain_scalar(module_.type(x));
    });
  }

  /// Counted once, and only if some construct looks promising. A rewrite leaves each scalar with no more uses than
  /// before.
  bool has_one_use(Value value) {
    if (!uses_) uses_.emplace(function_, SharedValues::Repeats::Count);
    return uses_->has_one_use(value);
  }

  std::span<const Value> lanes(const Bundle& bundle) const { return {bundle.lanes.data(), width_}; }
  std::span<Bundle> operands(const Bundle& bundle) {
    return {bundles_.data() + bundle.first_operand, module_[bundle.lanes[0]].ids().size()};
  }

  /// Lays out the tree of bundles below `roots`, and returns how many instructions it saves. An operation in it has no
  /// other use, so no other tree visits it.
  int plan(std::span<const Value> roots, bool replaces_construct) {
    bundles_.clear();
    bundles_.push_back({});
    std::ranges::copy(roots, bundles_[0].lanes.begin());
    for (uint32_t i = 0; i < bundles_.size(); ++i) classify(i);
    for (uint32_t i = bundles_.size(); i-- > 0;) {
      Bundle& bundle = bundles_[i];
      if (bundle.way != Way::Operation) continue;
      if (module_.op(bundle.lanes[0]) == Op::FMul) keep_factor_scalar(operands(bundle));
      for (const Bundle& operand : operands(bundle)) bundle.saving += operand.saving;
      if (bundle.saving < 0) bundle = {.lanes = bundle.lanes, .saving = -1};
    }
    return bundles_[0].way == Way::Operation ? bundles_[0].saving + (replaces_construct ? 1 : 0) : 0;
  }

  void classify(uint32_t index) {
    Bundle bundle = bundles_[index];
    const auto all = [&](auto holds) { return std::ranges::all_of(lanes(bundle), holds); };
    bundle.saving = -1;
    if (all([&](Value lane) { return is_constant(module_.op(lane)); })) {
      bundle.way = Way::Constant;
      bundle.saving = 0;
    } else if (const std::optional<Swizzle> swizzle = find_swizzle(bundle)) {
      bundle.way = swizzle->is_identity ? Way::Existing : Way::Shuffle;
      bundle.saving = swizzle->is_identity ? 0 : -1;
      for (const Value lane : lanes(bundle)) bundle.saving += has_one_use(lane) ? 1 : 0;
    } else if (all([&](Value lane) { return are_twins(bundle.lanes[0], lane) && has_one_use(lane); })) {
      bundle.way = Way::Operation;
      bundle.saving += static_cast<int>(width_);
      bundle.first_operand = bundles_.size();
      for (size_t position = 0; position < module_[bundle.lanes[0]].ids().size(); ++position) {
        bundles_.push_back({});
        for (uint32_t i = 0; i < width_; ++i) bundles_.back().lanes[i] = module_.operand(bundle.lanes[i], position);
      }
    }
    bundles_[index] = bundle;
  }

  /// A factor that is the same in every lane needs no vector. It goes last, where VectorTimesScalar wants it.
  void keep_factor_scalar(std::span<Bundle> factors) const {
    const auto is_splat = [&](const Bundle& factor) {
      return factor.saving < 0 && std::ranges::count(lanes(factor), factor.lanes[0]) == width_;
    };
    if (is_splat(factors.front())) std::swap(factors.front(), factors.back());
    if (is_splat(factors.back())) factors.back() = {.lanes = factors.back().lanes, .way = Way::Scalar};
  }

  struct Swizzle {
    std::array<Value, 2> sources{};
    std::array<Word, widest> picks{};
    bool is_identity = true;
  };

  /// For lanes that are components of at most two vectors.
  std::optional<Swizzle> find_swizzle(const Bundle& bundle) const {
    Swizzle swizzle;
    auto& [first, second] = swizzle.sources;
    for (uint32_t i = 0; i < width_; ++i) {
      const Inst& extract = module_[bundle.lanes[i]];
      if (extract.op != Op::CompositeExtract || extract.literals().size() != 1) return std::nullopt;
      const Value source = module_.resolve(extract.id(0));
      const Type type = module_.type(source);
      if (!is_vector(module_, type) || member_type(module_, type, extract.literal(0)) != extract.type)
        return std::nullopt;
      if (!first) first = source;
      if (source != first && !second) second = source;
      if (source != first && source != second) return std::nullopt;
      swizzle.picks[i] = extract.literal(0) + (source == first ? 0 : member_count(module_, module_.type(first)));
      swizzle.is_identity &= source == first && extract.literal(0) == i && member_count(module_, type) == width_;
    }
    if (!second) second = first;
    return swizzle;
  }

  Value build() {
    bundles_[0].is_needed = true;
    for (const Bundle& bundle : bundles_) {
      if (!bundle.is_needed || bundle.way != Way::Operation) continue;
      for (Bundle& operand : operands(bundle)) operand.is_needed = true;
    }
    for (uint32_t i = bundles_.size(); i-- > 0;) {
      if (bundles_[i].is_needed) bundles_[i].made = make(bundles_[i]);
    }
    return bundles_[0].made;
  }

  Value make(const Bundle& bundle) {
    if (bundle.way == Way::Scalar) return bundle.lanes[0];
    const Type type = module_.intern(Op::TypeVector, {}, {module_.type(bundle.lanes[0])}, {width_});
    if (bundle.way == Way::Constant) return module_.intern(Op::ConstantComposite, type, lanes(bundle));
    if (bundle.way == Way::Operation) return make_operation(bundle, type);
    Builder builder = Builder::before(function_, construct_);
    const std::optional<Swizzle> swizzle = find_swizzle(bundle);
    if (!swizzle) return builder.emit(Op::CompositeConstruct, type, lanes(bundle));
    if (swizzle->is_identity) return swizzle->sources[0];
    return builder.emit(Op::VectorShuffle, type, swizzle->sources, Literals(swizzle->picks.data(), width_));
  }

  // A clone has the flags and decorations that all lanes share.
  Value make_operation(const Bundle& bundle, Type type) {
    const Value vector = Builder::before(function_, construct_).clone(bundle.lanes[0]);
    module_.remove_annotations_if(vector, [](const Inst& annotation) { return annotation.op == Op::Name; });
    function_.set_type(vector, type);
    const std::span<const Bundle> inputs = operands(bundle);
    for (size_t i = 0; i < inputs.size(); ++i) function_.set_operand(vector, i, inputs[i].made);
    if (!inputs.empty() && inputs.back().way == Way::Scalar) {
      function_.rewrite(vector, Op::VectorTimesScalar, {inputs.front().made, inputs.back().made});
    }
    return vector;
  }

  Function& function_;
  Module& module_;
  Vector<Bundle> bundles_;  // each after the one that it is an operand of
  std::optional<SharedValues> uses_;
  Value construct_{};
  uint32_t width_ = 0;
};

}  // namespace

void vectorize(Function& function) { Vectorizer(function).run(); }

}  // namespace hone
