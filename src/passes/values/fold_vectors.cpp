// Works out where each component of a vector comes from, and builds it from there in one instruction or none.
//
//   insert(b, insert(a, v, 0), 1)            =>  construct(a, b)       for a vector of two
//   construct(extract(v, 2), extract(v, 0))  =>  shuffle(v, v, 2, 0)
//
// The instructions in between then often die, and with them the old value of a variable that was filled in piecemeal.
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/values/fold.h"

namespace hone {
namespace {

constexpr uint32_t max_lanes = 16;

/// What one component is: a scalar, a component of a vector, or both. With neither, it is undefined.
struct Lane {
  Value scalar{};
  Value vector{};
  uint32_t index = 0;

  bool is_undefined() const { return !scalar && !vector; }
};

class VectorFolder {
 public:
  VectorFolder(Function& function, Value value)
      : function_(function),
        module_(function.module()),
        value_(value),
        type_(module_.type(value)),
        component_type_(module_[type_].id(0)),
        count_(module_[type_].literal(0)) {}

  Value run() {
    if (count_ > max_lanes) return {};
    for (uint32_t i = 0; i < count_; ++i) {
      lanes_[i] = trace(value_, i);
      if (lanes_[i].vector == value_) return {};
    }
    if (all_lanes([](const Lane& /*lane*/) { return false; })) return undef(module_, type_);
    if (all_lanes([&](const Lane& lane) { return is_constant(module_.op(lane.scalar)); })) return as_constant();
    if (const Value same = as_same_vector()) return same;
    if (!rewrite_as_shuffle()) rewrite_as_construct();
    return {};
  }

 private:
  std::span<const Lane> lanes() const { return {lanes_.data(), count_}; }

  template <class Predicate>
  bool all_lanes(Predicate holds) const {
    return std::ranges::all_of(lanes(), [&](const Lane& lane) { return lane.is_undefined() || holds(lane); });
  }

  /// Zero for a vector of other components, which only an invalid module has here.
  uint32_t lane_count(Value value) const {
    const Inst& type = module_[module_.type(value)];
    return type.op == Op::TypeVector && type.id(0) == component_type_ ? type.literal(0) : 0;
  }

  Lane scalar_lane(Value scalar) const {
    const Inst& inst = module_[scalar];
    if (inst.op == Op::Undef) return {};
    if (inst.op == Op::CompositeExtract && inst.literals().size() == 1) {
      const Value vector = module_.resolve(inst.id(0));
      if (inst.literal(0) < lane_count(vector)) return {scalar, vector, inst.literal(0)};
    }
    return {scalar};
  }

  /// The operands are as simple as they get, so a lane that is not found within a few steps is not worth finding.
  Lane trace(Value vector, uint32_t index) const {
    for (uint32_t steps = 0; steps <= count_; ++steps) {
      const Inst& inst = module_[vector];
      Value next{};
      uint32_t position = index;
      if (inst.op == Op::CompositeInsert && inst.literals().size() == 1) {
        next = inst.id(inst.literal(0) == index ? 0 : 1);
      } else if (inst.op == Op::CompositeConstruct) {
        next = find_part(inst.ids(), position);
      } else if (inst.op == Op::VectorShuffle && index < inst.literals().size()) {
        position = inst.literal(index);
        if (position == UINT32_MAX) return {};
        next = find_part(inst.ids(), position);
      } else if (inst.op == Op::Undef) {
        return {};
      } else if (is_constant(inst.op)) {
        return {constant_member(module_, vector, index), vector, index};
      }
      next = module_.resolve(next);
      if (module_.type(next) == component_type_) return scalar_lane(next);
      if (position >= lane_count(next)) break;
      vector = next;
      index = position;
    }
    return {{}, vector, index};
  }

  /// The part that holds component `position` of all laid end to end. Leaves the position within that part.
  Value find_part(std::span<const Value> parts, uint32_t& position) const {
    for (const Value part : parts) {
      const uint32_t count = module_.type(part) == component_type_ ? 1 : lane_count(part);
      if (count == 0) break;
      if (position < count) return part;
      position -= count;
    }
    return {};
  }

  Value as_constant() const {
    std::array<Value, max_lanes> components{};
    for (uint32_t i = 0; i < count_; ++i) {
      components[i] = lanes_[i].scalar ? lanes_[i].scalar : scalar_constant(module_, component_type_, 0);
      if (!components[i]) return {};
    }
    return module_.intern(Op::ConstantComposite, type_, Ids(components.data(), count_));
  }

  Value as_same_vector() const {
    Value same{};
    for (uint32_t i = 0; i < count_; ++i) {
      const Lane& lane = lanes_[i];
      if (lane.is_undefined()) continue;
      if (!lane.vector || lane.index != i || (same && lane.vector != same)) return {};
      same = lane.vector;
    }
    return module_.type(same) == type_ ? same : Value{};
  }

  bool rewrite_as_shuffle() {
    std::array<Value, 2> sources{};
    std::array<Word, max_lanes> picks{};
    for (uint32_t i = 0; i < count_; ++i) {
      const Lane& lane = lanes_[i];
      if (lane.is_undefined()) continue;
      const size_t side = !sources[0] || sources[0] == lane.vector ? 0 : 1;
      if (!lane.vector || (sources[side] && sources[side] != lane.vector)) return false;
      sources[side] = lane.vector;
      picks[i] = lane.index + (side == 0 ? 0 : lane_count(sources[0]));
    }
    if (!sources[1]) sources[1] = sources[0];
    rewrite(Op::VectorShuffle, sources, Literals(picks.data(), count_));
    return true;
  }

  void rewrite_as_construct() {
    if (!all_lanes([](const Lane& lane) { return bool(lane.scalar); })) return;
    std::array<Value, max_lanes> scalars{};
    for (uint32_t i = 0; i < count_; ++i)
      scalars[i] = lanes_[i].scalar ? lanes_[i].scalar : undef(module_, component_type_);
    rewrite(Op::CompositeConstruct, Ids(scalars.data(), count_), {});
  }

  void rewrite(Op op, Ids ids, Literals literals) {
    const Inst& inst = module_[value_];
    if (inst.op == op && same_operands(inst.ids(), ids) && same_operands(inst.literals(), literals)) return;
    function_.rewrite(value_, op, ids, literals);
  }

  Function& function_;
  Module& module_;
  Value value_;
  Type type_;
  Type component_type_;
  uint32_t count_;
  std::array<Lane, max_lanes> lanes_;
};

}  // namespace

Value fold_vector(Function& function, Value vector) { return VectorFolder(function, vector).run(); }

}  // namespace hone
