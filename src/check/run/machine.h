// Runs all the invocations of a workgroup, or a batch of unrelated ones, in lockstep.
#pragma once

#include <cstdint>
#include <limits>
#include <set>
#include <vector>

#include "check/load/launch.h"
#include "check/load/program.h"
#include "check/run/alu.h"
#include "check/run/feed.h"
#include "check/run/inputs.h"
#include "check/run/outcome.h"

namespace hone::check {

struct RunSettings {
  uint64_t step_limit = 0;
  /// Runs a single invocation, as if the others had yet to be scheduled. Nothing can race, and atomics have one order.
  bool solo = false;
  bool is_original = true;
  Noise noise{};
  std::vector<bool> skipped{};  ///< Lanes not to start, as the original lost them.
  const Feed* feed = nullptr;   ///< The stage before, in a pipeline. Without one, the inputs are seeded.
};

class Machine : public Alu {
 public:
  explicit Machine(Program& program) : program_(program) {}

  /// Throws CannotRun.
  Outcome run(const Launch& launch, Inputs& inputs, const RunSettings& settings);

  // The rest is for the instructions.

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Launch& launch() const { return *launch_; }
  [[nodiscard]] Inputs& inputs() const { return *inputs_; }
  [[nodiscard]] SharedMemory& shared_memory() const { return outcome_->memory; }
  [[nodiscard]] bool is_solo() const { return solo_; }
  [[nodiscard]] bool is_helper(Lane lane) const { return lanes_[lane].is_helper; }
  /// Whether the stage before has given this input one value for the whole triangle.
  [[nodiscard]] bool is_even(Lane lane, Address input) const { return even_inputs_.contains({lane, input}); }
  /// For work beyond an instruction's static cost.
  void charge(uint64_t steps) { outcome_->steps += steps; }

  Cell load(Lane lane, Address address, Scalar scalar);
  void store(Lane lane, Address address, Scalar scalar, Cell cell);
  void load(Lane lane, Address address, const Type& type, const Operand& into);
  void store(Lane lane, Address address, const Type& type, const Operand& from);
  void make_undefined(Lane lane, uint64_t object);

  /// Sends all the active lanes to one block.
  void jump(uint32_t rank);
  /// Sends one lane to a block. It gets there after `reconverge`.
  void route(Lane lane, uint32_t rank) { lanes_[lane].target = rank; }
  /// Continues with the lanes that wait at the earliest block.
  void reconverge();
  void call(const Function& callee, const Instruction& call_site);
  void return_from_call(const Operand& value);
  /// Ends the active lanes.
  void end_invocations();
  /// Makes a helper of the lane.
  void discard(Lane lane) { lanes_[lane].is_helper = lanes_[lane].is_discarded = true; }

  /// Starts the lane's next effect. Its operands follow through `record_operand`.
  void record_effect(Lane lane, uint64_t kind);
  void record_operand(Lane lane, Scalar scalar, Cell cell);
  /// Adds the stage's outputs to the lane's current effect.
  void record_outputs(Lane lane) { observe_outputs(lane, lanes_[lane].effects); }
  [[nodiscard]] uint32_t effect_count(Lane lane) const { return lanes_[lane].effects; }

 private:
  static constexpr uint32_t ended = std::numeric_limits<uint32_t>::max();
  static constexpr uint32_t returned = ended - 1;

  struct LaneState {
    uint32_t target = ended;  // the rank of the block at which the lane waits
    uint32_t effects = 0;
    uint32_t effect_operands = 0;
    bool is_started = false;
    bool is_helper = false;
    bool is_discarded = false;
  };
  struct Frame {
    const Function* function = nullptr;
    const Instruction* call_site = nullptr;
    std::vector<Lane> lanes;
  };

  // machine.cpp
  void prepare_registers();
  void execute(const Instruction& call_site);
  void enter_block(uint32_t rank);
  void retire_lost_lanes();
  void lose_everything(const char* why);

  // machine_memory.cpp
  void prepare_private_memory();
  /// The index in `bytes_`, or nothing after reporting a fault.
  std::optional<size_t> locate(Lane lane, Address address, uint64_t size);

  // machine_interface.cpp
  void start_lanes(const RunSettings& settings);
  void initialize_globals();
  void feed_inputs(const Feed* feed);
  void pass_arguments(uint32_t call_number);
  Address pointer_argument(size_t index, Lane lane, uint64_t key);
  void observe(const Place& place, Scalar scalar, Cell cell, bool is_still_input = false);
  void observe_call(const Operand& result, uint32_t call_number);
  void observe_outputs(Lane lane, uint32_t effect);
  void observe_end();

  Program& program_;
  const Launch* launch_ = nullptr;
  Inputs* inputs_ = nullptr;
  Outcome* outcome_ = nullptr;
  uint64_t step_limit_ = 0;
  bool solo_ = false;

  std::vector<LaneState> lanes_;
  std::vector<Frame> frames_;  // only the first `depth_` are in use, and the others keep their memory
  size_t depth_ = 0;
  const Instruction* current_ = nullptr;
  const Instruction* next_ = nullptr;
  std::vector<bool> label_is_reached_;
  Operand result_registers_;
  std::set<std::pair<Lane, Address>> even_inputs_;

  // Private memory: object after object, and within each object lane after lane.
  std::vector<uint8_t> bytes_;
  std::vector<State> byte_states_;
};

}  // namespace hone::check
