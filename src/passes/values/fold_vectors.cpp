// Works out where each component of a vector comes from, and builds it from there in the fewest instructions.
//
//   insert(b, insert(a, v, 0), 1)            =>  construct(a, b)       for a vector of two
//   construct(extract(v, 2), extract(v, 0))  =>  shuffle(v, v, 2, 0)
//   construct(extract(v, 0), extract(v, 1), x)  =>  construct(v, x)  or  insert(x, v, 2), by the length of v
//
// The instructions in between then often die, and with them the old value of a variable that was filled in piecemeal.
#include "ir/builder.h"
#include "ir/constants.h"
#include "passes/values/fold.h"
#include "passes/values/member_search.h"

namespace hone {
namespace {

constexpr uint32_t max_lanes = 16;
// The extracts of a run may have other users, so a shuffle that stands for fewer of them is as likely to be a loss.
constexpr uint32_t min_lanes_shuffled = 3;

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
    return rewrite_as_shuffle() || rewrite_as_insert() || shuffle_with_constants() ? Value{} : rewrite_as_construct();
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

  /// All lanes but one are those of another vector of this type.
  bool rewrite_as_insert() {
    for (uint32_t odd = 0; odd < count_ && count_ > 1; ++odd) {
      const Value base = lanes_[odd == 0 ? 1 : 0].vector;
      bool fits = lanes_[odd].scalar && module_.type(base) == type_ && !is_constant(module_.op(base));
      for (uint32_t i = 0; fits && i < count_; ++i)
        fits = i == odd || (lanes_[i].vector == base && lanes_[i].index == i);
      if (!fits) continue;
      rewrite(Op::CompositeInsert, {lanes_[odd].scalar, base}, {odd});
      return true;
    }
    return false;
  }

  /// Several extracts from one vector, among constants, become a shuffle of it and a vector of those constants.
  bool shuffle_with_constants() {
    Value source{};
    Value filler{};
    uint32_t extracts = 0;
    for (const Lane& lane : lanes()) {
      if (is_constant(module_.op(lane.scalar))) {
        filler = lane.scalar;
      } else if (lane.scalar && lane.vector && (!source || source == lane.vector)) {
        source = lane.vector;
        ++extracts;
      } else {
        return false;
      }
    }
    // All of a vector goes into a construct as it is.
    if (!filler || extracts < 2 || extracts == lane_count(source)) return false;
    std::array<Value, max_lanes> components{};
    for (uint32_t i = 0; i < count_; ++i) components[i] = lanes_[i].vector == source ? filler : lanes_[i].scalar;
    const Value constants = module_.intern(Op::ConstantComposite, type_, Ids(components.data(), count_));
    for (uint32_t i = 0; i < count_; ++i) {
      if (lanes_[i].vector != source) lanes_[i] = {components[i], constants, i};
    }
    return rewrite_as_shuffle();
  }

  /// For a lane that is extracted from a vector inside an aggregate, the extract. Otherwise null.
  const Inst* deep_extract(const Lane& lane) const {
    const Inst& inst = module_[lane.scalar];
    return inst.op == Op::CompositeExtract && inst.literals().size() > 1 ? &inst : nullptr;
  }

  static std::span<const Word> path_to_vector(const Inst& extract) {
    return extract.literals().first(extract.literals().size() - 1);
  }

  bool have_same_home(const Lane& a, const Lane& b) const {
    if (a.vector || b.vector) return a.vector == b.vector && !is_constant(module_.op(a.vector));
    const Inst* const left = deep_extract(a);
    const Inst* const right = deep_extract(b);
    return left && right && module_.resolve(left->id(0)) == module_.resolve(right->id(0)) &&
           same_operands(path_to_vector(*left), path_to_vector(*right));
  }

  /// Neighbouring lanes from one vector, and how they become operands of a construct.
  struct Run {
    enum Form : uint8_t { Scalars, Whole, Shuffled };

    std::span<const Lane> lanes;
    Type home_type;
    Form form;
  };

  uint32_t index_at_home(const Lane& lane) const {
    return lane.vector ? lane.index : deep_extract(lane)->literals().back();
  }

  Run run_from(uint32_t start) const {
    const Lane& first = lanes_[start];
    uint32_t length = 1;
    while (start + length < count_ && have_same_home(first, lanes_[start + length])) ++length;
    const std::span<const Lane> run = lanes().subspan(start, length);
    if (length == 1) return {run, {}, Run::Scalars};

    const Inst* const extract = first.vector ? nullptr : deep_extract(first);
    const Type type = extract
                          ? type_at(module_, module_.type(module_.resolve(extract->id(0))), path_to_vector(*extract))
                          : module_.type(first.vector);
    if (!is_vector(module_, type) || module_[type].id(0) != component_type_) return {run, {}, Run::Scalars};
    const uint32_t size = member_count(module_, type);
    uint32_t in_order = 0;
    while (in_order < length && index_at_home(run[in_order]) == in_order) ++in_order;
    if (in_order == size && size > 1) return {run.first(size), type, Run::Whole};
    const bool saves_extracts = length >= min_lanes_shuffled && length <= 4 &&
                                std::ranges::all_of(run, [](const Lane& lane) { return bool(lane.scalar); });
    return {run, type, saves_extracts ? Run::Shuffled : Run::Scalars};
  }

  Value emit(Op op, Type type, Ids ids, Literals literals) {
    const Value made = Builder::before(function_, value_).emit(op, type, ids, literals);
    function_.set_flags(made, module_[value_].flags & Flags{Flag::RelaxedPrecision});
    return made;
  }

  Value make_part(const Run& run) {
    Value home = run.lanes[0].vector;
    if (!home) {
      const Inst& extract = *deep_extract(run.lanes[0]);
      home = emit(Op::CompositeExtract, run.home_type, {module_.resolve(extract.id(0))}, path_to_vector(extract));
    }
    if (run.form == Run::Whole) return home;
    std::array<Word, max_lanes> picks{};
    const auto length = static_cast<Word>(run.lanes.size());
    for (uint32_t i = 0; i < length; ++i) picks[i] = index_at_home(run.lanes[i]);
    const Type type = module_.intern(Op::TypeVector, {}, {component_type_}, {length});
    return emit(Op::VectorShuffle, type, {home, home}, Literals(picks.data(), length));
  }

  /// Returns the one part, if that is all that there is.
  Value rewrite_as_construct() {
    std::array<Run, max_lanes> runs;
    uint32_t run_count = 0;
    const auto lacks_scalar = [](const Lane& lane) { return !lane.scalar && lane.vector; };
    for (uint32_t start = 0; start < count_; start += runs[run_count++].lanes.size()) {
      const Run& run = runs[run_count] = run_from(start);
      if (run.form == Run::Scalars && std::ranges::any_of(run.lanes, lacks_scalar)) return {};
    }
    std::array<Value, max_lanes> parts{};
    uint32_t part_count = 0;
    for (const Run& run : std::span(runs).first(run_count)) {
      if (run.form != Run::Scalars) {
        parts[part_count++] = make_part(run);
        continue;
      }
      for (const Lane& lane : run.lanes)
        parts[part_count++] = lane.scalar ? lane.scalar : undef(module_, component_type_);
    }
    if (part_count == 1) return parts[0];
    rewrite(Op::CompositeConstruct, Ids(parts.data(), part_count), {});
    return {};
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
