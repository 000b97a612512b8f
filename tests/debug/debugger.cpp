#include "debug/debugger.h"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "check/subject.h"
#include "debug/watch.h"

namespace hone::generator {
namespace {

using check::Observation;
using Scalars = std::vector<std::optional<uint64_t>>;

constexpr uint64_t runs = 2;
constexpr uint64_t step_limit = 50'000'000;
constexpr check::Lane lanes_watched = 4;

/// Follows the events of one invocation.
class Debugger {
 public:
  /// The variables and their types are those of `source`.
  Debugger(const WatchedModule& source, const WatchedModule& module, const check::Outcome& outcome, check::Lane lane)
      : source_(source), module_(module) {
    const auto lane_of = [](const Observation& observation) { return observation.place.lane; };
    const auto own = std::ranges::equal_range(outcome.observations, lane, {}, lane_of);
    rest_ = {own.begin(), own.end()};
  }

  /// Null at the end, and from a discard on.
  const Event* run_to_stop() {
    for (const Key& key : std::exchange(peeked_, {})) values_.erase(key);
    // An effect is its kind, the set, the instruction's number, and then the scalars of its operand.
    constexpr size_t first_scalar = 3;
    for (std::span<const Observation> effect = next_effect(); !effect.empty(); effect = next_effect()) {
      if (effect[0].cell.bits != static_cast<uint64_t>(Op::ExtInst)) break;
      const Event& event = module_.events.at(effect[first_scalar - 1].cell.bits);
      if (event.kind == Event::Stop) return &event;
      assign(event, effect.subspan(first_scalar));
    }
    return nullptr;
  }

  std::span<const std::optional<uint64_t>> shown(SourceVariable variable, const Event& stop) const {
    const auto found = values_.find(key(variable, stop));
    return found == values_.end() ? std::span<const std::optional<uint64_t>>() : found->second;
  }

 private:
  using Key = std::pair<SourceVariable, Id>;

  /// Each inlined call has its own instance of a local.
  Key key(SourceVariable variable, const Event& event) const {
    return {variable, source_.variables.at(variable).scope != 0 ? event.frame : 0};
  }

  std::span<const Observation> next_effect() {
    const auto is_effect = [](const Observation& next) { return next.place.kind == check::Place::Effect; };
    const auto first = std::ranges::find_if(rest_, is_effect);
    const auto last = std::find_if(first, rest_.end(), [&](const Observation& next) {
      return !is_effect(next) || next.place.effect != first->place.effect;
    });
    rest_ = {last, rest_.end()};
    return {first, last};
  }

  void assign(const Event& event, std::span<const Observation> printed) {
    const auto variable = source_.variables.find(event.variable);
    if (variable == source_.variables.end() || !source_.shapes.contains(variable->second.type)) return;
    const Shape* part = &source_.shapes.at(variable->second.type);
    Scalars& scalars = values_[key(event.variable, event)];
    scalars.resize(part->scalars);
    if (event.kind == Event::Peek) peeked_.push_back(key(event.variable, event));

    size_t offset = 0;
    for (const Word index : event.path) {
      if (index >= part->members.size()) throw std::runtime_error("a DebugValue has an index out of range");
      for (const Id before : std::span(part->members).first(index)) offset += source_.shapes.at(before).scalars;
      part = &source_.shapes.at(part->members[index]);
    }
    if (!printed.empty() && printed.size() != part->scalars)
      throw std::runtime_error("a DebugValue does not fit the variable on line " + std::to_string(event.variable));
    for (size_t i = 0; i < part->scalars; ++i) {
      const bool is_exact = !printed.empty() && printed[i].cell.defined() && !is_float(printed[i].scalar);
      scalars[offset + i] = is_exact ? std::optional(printed[i].cell.bits) : std::nullopt;
    }
  }

  const WatchedModule& source_;
  const WatchedModule& module_;
  std::span<const Observation> rest_;
  std::map<Key, Scalars> values_;
  std::vector<Key> peeked_;
};

uint64_t compare_variables(const WatchedModule& source, Debugger original, Debugger optimized) {
  uint64_t compared = 0;
  for (unsigned stops = 1;; ++stops) {
    const Event* const stop = original.run_to_stop();
    const Event* const same_stop = optimized.run_to_stop();
    if ((stop == nullptr) != (same_stop == nullptr)) throw std::runtime_error("a DebugPrintf has come or gone");
    if (stop == nullptr) return compared;
    for (const auto& [variable, description] : source.variables) {
      if (description.scope != 0 && description.scope != stop->scope) continue;
      const auto expected = original.shown(variable, *stop);
      const auto actual = optimized.shown(variable, *same_stop);
      for (size_t i = 0; i < std::min(expected.size(), actual.size()); ++i) {
        if (!expected[i] || !actual[i]) continue;
        ++compared;
        if (expected[i] == actual[i]) continue;
        throw std::runtime_error("at stop " + std::to_string(stops) + ", scalar " + std::to_string(i) +
                                 " of the variable on line " + std::to_string(variable) + " is " +
                                 std::to_string(*expected[i]) + " and is shown as " + std::to_string(*actual[i]));
      }
    }
  }
}

}  // namespace

uint64_t compare_in_debugger(std::span<const uint32_t> original, std::span<const uint32_t> optimized) {
  const WatchedModule before = watch_original(original);
  if (before.events.empty()) return 0;
  const WatchedModule after = watch_optimized(optimized);
  check::Regions regions;
  check::Subject first("the original", before.words, regions);
  check::Subject second("the optimized module", after.words, regions);
  for (check::Subject* subject : {&first, &second}) subject->prepare(subject->module().entries()[0], {});
  const check::Landmarks landmarks(first.module());

  uint64_t compared = 0;
  for (uint64_t seed = 1; seed <= runs; ++seed) {
    check::Inputs inputs(seed, landmarks, regions);
    const check::Outcome expected = first.run(inputs, {.step_limit = step_limit});
    const check::Outcome actual = second.run(inputs, {.step_limit = step_limit, .is_original = false});
    for (check::Lane lane = 0; lane < lanes_watched; ++lane) {
      if (expected.is_lost(lane) || actual.is_lost(lane)) continue;
      compared += compare_variables(before, {before, before, expected, lane}, {before, after, actual, lane});
    }
  }
  return compared;
}

}  // namespace hone::generator
