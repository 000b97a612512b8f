#include "check/trial.h"

#include <algorithm>
#include <set>

#include "check/comparison.h"
#include "check/describe.h"

namespace hone::check {
namespace {

// A value near a threshold crosses it in a quarter or more of the controls, so this many make a false alarm unlikely.
constexpr uint64_t max_controls = 48;
// A long run gets fewer, as all of them are made before a difference is reported.
constexpr uint64_t min_controls = 12;
constexpr uint64_t control_steps = 200'000'000;

// Every so many seeds one invocation runs alone, so that what its atomics return is compared.
constexpr uint64_t solo_period = 7;

struct Control {
  Noise noise;
  double reach;  // how many times further off than this control a float may be
};

/// Gentle controls come first. Later every other one shakes harder, to carry values over thresholds. Some push every
/// result the same way, as the errors of a long sum can.
Control choose_control(uint64_t seed, unsigned number) {
  const bool is_hard = number >= min_controls / 2 && number % 2 == 1;
  const int bias = number % 7 == 3 ? 1 : number % 7 == 4 ? -1 : 0;
  return {{.seed = hash(seed, number),
           .units = is_hard ? 8.0 : 2.0,
           .bias = bias,
           .shakes_round_sums = is_hard && number % 4 == 3},
          is_hard ? 2.0 : 4.0};
}

/// Unrolling, speculation and lost reconvergence all change the count, but not by this much.
uint64_t generous_limit(uint64_t steps) { return 16 * steps + 100'000; }

std::string describe_size(const Launch& launch) {
  return std::to_string(launch.size[0]) + "x" + std::to_string(launch.size[1]) + "x" + std::to_string(launch.size[2]);
}

std::string describe_mismatch(const Mismatch& mismatch, const Regions& regions) {
  const Observation& expected = mismatch.expected;
  const std::string actual =
      mismatch.actual ? describe_observation(expected.place, *mismatch.actual, expected.scalar) : "missing";
  return describe_place(expected.place, regions) + " is " +
         describe_observation(expected.place, expected.cell, expected.scalar) + " in the original and " + actual +
         " in the optimized module";
}

/// All but those that transform feedback captures.
void forget_varyings(const Launch& launch, Outcome& outcome) {
  std::set<std::pair<uint32_t, uint32_t>> captured;
  for (const Port& port : launch.outputs) {
    if (port.is_captured) captured.emplace(port.place.number, port.place.index);
  }
  std::erase_if(outcome.observations, [&](const Observation& one) {
    return one.place.kind == Place::Location && !captured.contains({one.place.number, one.place.index});
  });
}

}  // namespace

Bench::EarlierStage::EarlierStage(ModulePair modules, const Options& options, Regions& regions)
    : original("an earlier stage of the original", modules.original, regions),
      optimized("an earlier stage of the optimized pipeline", modules.optimized, regions),
      plan(original.module(), options) {}

Bench::Bench(ModulePair modules, const Options& options, Neighbours neighbours)
    : original_("the original", modules.original, regions_),
      optimized_("the optimized module", modules.optimized, regions_),
      landmarks_(original_.module()),
      plan_(original_.module(), options),
      has_later_(neighbours.has_later) {
  for (const ModulePair& stage : neighbours.earlier) earlier_.emplace_back(stage, options, regions_);
  for (const auto& [set, binding, bytes] : options.buffers) {
    const std::string name = "the buffer at set " + std::to_string(set) + ", binding " + std::to_string(binding);
    fixed_memory_[regions_.address_of(name, Purpose::Data)] = bytes;
  }
}

Trial Bench::run(const Entry& original_entry, const Entry& optimized_entry, uint64_t seed, uint64_t step_limit) {
  Trial trial;
  const Specialization specialization = plan_.for_seed(seed);
  try {
    const Launch& launch = original_.prepare(original_entry, specialization);
    trial.has_effect = launch.traits.has_effect;
    for (const Function* function : launch.call_tree) {
      for (const Block& block : function->blocks) {
        if (block.reachable) trial.labels.push_back(block.label);
      }
    }
    const Launch& other = optimized_.prepare(optimized_entry, specialization);
    if (launch.size != other.size) {
      trial.verdict = Verdict::Differs;
      trial.detail = "the workgroup is " + describe_size(launch) + " in the original and " + describe_size(other) +
                     " in the optimized module";
    } else {
      // Races, and the order of atomics, can only void a run in which invocations meet.
      const bool can_meet = launch.lanes > 1 && (launch.is_workgroup || launch.traits.writes_shared_memory);
      const bool starts_solo = can_meet && launch.traits.has_atomics && seed % solo_period == 4;
      if (!run_and_compare(launch, seed, {.step_limit = step_limit, .solo = starts_solo}, trial) && can_meet &&
          !starts_solo) {
        run_and_compare(launch, seed, {.step_limit = step_limit, .solo = true}, trial);
      }
    }
  } catch (const CannotRun& error) {
    trial.detail = error.what();
  }
  trial.steps += original_.take_loading_steps() + optimized_.take_loading_steps() + trial.labels.size();
  if (trial.verdict == Verdict::Differs) {
    const std::string constants = plan_.describe(specialization);
    trial.detail +=
        " (seed " + std::to_string(seed) + (constants.empty() ? "" : "; specialization constants " + constants) + ")";
  }
  return trial;
}

Outcome Bench::run_side(Inputs& inputs, uint64_t seed, RunSettings settings) {
  std::optional<Feed> feed;
  uint64_t earlier_steps = 0;
  for (EarlierStage& stage : earlier_) {
    Subject& subject = settings.is_original ? stage.original : stage.optimized;
    const Launch& launch = subject.prepare(subject.module().entries().front(), stage.plan.for_seed(seed));
    const Outcome outcome = subject.run(inputs, {.step_limit = settings.step_limit,
                                                 .is_original = settings.is_original,
                                                 .noise = settings.noise,
                                                 .feed = settings.feed});
    earlier_steps += outcome.steps + subject.take_loading_steps();
    settings.feed = &feed.emplace(launch, outcome);
  }
  Outcome outcome = (settings.is_original ? original_ : optimized_).run(inputs, settings);
  outcome.steps += earlier_steps;
  return outcome;
}

bool Bench::run_and_compare(const Launch& launch, uint64_t seed, RunSettings settings, Trial& trial) {
  Inputs inputs(seed, landmarks_, regions_);
  inputs.fix(fixed_memory_);
  Outcome expected = run_side(inputs, seed, settings);
  if (has_later_) forget_varyings(launch, expected);
  trial.steps += expected.steps;
  if (trial.detail.empty()) {
    trial.detail =
        expected.losses.empty() ? left_no_output : "in the original, " + describe_loss(expected.losses[0], original());
  }
  if (expected.is_void) return expected.ran_out_of_steps;

  settings.step_limit = generous_limit(expected.steps);
  settings.skipped = expected.lost;
  settings.is_original = false;
  Outcome actual = run_side(inputs, seed, settings);
  Comparison comparison(expected, actual, launch.float_modes);
  settings.is_original = true;
  const uint64_t controls = std::clamp(control_steps / (expected.steps + 1), min_controls, max_controls);
  for (unsigned number = 0; number < controls && comparison.differs(); ++number) {
    const auto [noise, reach] = choose_control(seed, number);
    settings.noise = noise;
    Outcome control = run_side(inputs, seed, settings);
    trial.steps += control.steps;
    if (noise.shakes_round_sums) {
      comparison.excuse_slight_errors(control, reach);
      continue;
    }
    comparison.excuse(control, reach);
    if (control.is_void) {
      trial.detail = "rounding decides whether " + describe_loss(control.losses[0], original());
      return true;
    }
  }

  if (!comparison.faults().empty()) {
    const Loss& fault = comparison.faults()[0];
    trial.verdict = Verdict::Differs;
    trial.detail = "in invocation " + std::to_string(fault.lane) + " of the optimized module alone, " +
                   describe_loss(fault, optimized());
  } else if (!comparison.mismatches().empty()) {
    trial.verdict = Verdict::Differs;
    trial.detail = describe_mismatch(comparison.mismatches()[0], regions_);
  } else if (comparison.agreements() != 0) {
    trial.verdict = Verdict::Same;
  } else if (!actual.losses.empty()) {
    trial.detail = "in the optimized module, " + describe_loss(actual.losses[0], optimized());
  }
  trial.labels_reached = std::move(expected.labels_reached);
  return trial.verdict != Verdict::NoVerdict || !launch.traits.has_atomics;
}

}  // namespace hone::check
