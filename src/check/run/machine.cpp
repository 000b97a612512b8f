// The machine's main loop and its control flow.
#include "check/run/machine.h"

#include <algorithm>

namespace hone::check {
namespace {

constexpr size_t max_register_cells = size_t{1} << 25;
constexpr uint64_t steps_per_page = 256;

}  // namespace

Outcome Machine::run(const Launch& launch, Inputs& inputs, const RunSettings& settings) {
  solo_ = settings.solo || launch.lanes == 1;
  Outcome outcome(inputs, launch.lanes, !solo_);
  launch_ = &launch;
  inputs_ = &inputs;
  outcome_ = &outcome;
  step_limit_ = settings.step_limit;
  float_modes = launch.float_modes;
  noise = settings.noise;
  is_original = settings.is_original;
  checks_indices = !program_.module().is_kernel();
  arithmetic_is_poison = launch.arithmetic_is_poison;
  losses.clear();
  label_is_reached_.resize(program_.module().size());

  const uint32_t result_cells = launch.function.result_type->cells;
  if (result_cells > result_registers_.cells || result_registers_.slot == 0) {
    result_registers_ = {.slot = program_.allocate_registers(result_cells), .cells = result_cells};
  }
  const Instruction call_site{.op = Op::FunctionCall,
                              .id = launch.function.id,
                              .result = {result_registers_.slot, result_cells, launch.function.result_type}};
  current_ = &call_site;
  prepare_registers();
  prepare_private_memory();
  start_lanes(settings);
  initialize_globals();
  feed_inputs(settings.feed);

  // A second call shows what a library keeps in its variables from the first.
  const bool keeps_state = inputs.agree(hash(Op::FunctionCall, 0), launch.is_export() && !launch.globals.empty());
  for (uint32_t number = 0; number < (keeps_state ? 2U : 1U) && !outcome.is_void; ++number) {
    pass_arguments(number);
    execute(call_site);
    current_ = &call_site;
    observe_call(call_site.result, number);
  }
  observe_end();

  for (const Id label : outcome.labels_reached) label_is_reached_[label] = false;
  current_ = nullptr;
  outcome_ = nullptr;
  return outcome;
}

void Machine::prepare_registers() {
  const size_t cells = size_t{program_.register_count()} * launch_->lanes;
  if (cells > max_register_cells) throw CannotRun("its values take too much memory");
  const bool has_constants = !registers.empty() && lane_count == launch_->lanes;
  lane_count = launch_->lanes;
  registers.resize(cells);
  if (has_constants) return;
  auto next = registers.begin();
  for (const Cell constant : program_.constants()) next = std::fill_n(next, lane_count, constant);
}

void Machine::execute(const Instruction& call_site) {
  depth_ = 0;
  if (!losses.empty()) retire_lost_lanes();
  if (active.empty()) return;
  call(launch_->function, call_site);
  uint64_t& steps = outcome_->steps;
  while (depth_ != 0) {
    const Instruction& in = *next_++;
    current_ = &in;
    steps += in.cost * (active.size() + 2);
    if (in.calculation) {
      in.calculation(*this, in);
    } else {
      const size_t pages = shared_memory().page_count();
      in.action(*this, in);
      steps += steps_per_page * (shared_memory().page_count() - pages);
      if (outcome_->is_full()) {
        lose_everything("touches more memory than the interpreter allows");
      }
    }
    if (!losses.empty()) retire_lost_lanes();
    if (steps > step_limit_ && depth_ != 0) {
      outcome_->ran_out_of_steps = true;
      lose_everything("is still running at the limit on steps");
    }
  }
}

void Machine::enter_block(uint32_t rank) {
  const Function& function = *frames_[depth_ - 1].function;
  const Block& block = function.blocks[rank];
  next_ = &function.code[block.start];
  if (label_is_reached_[block.label]) return;
  label_is_reached_[block.label] = true;
  outcome_->labels_reached.push_back(block.label);
}

void Machine::jump(uint32_t rank) {
  if (active.size() == frames_[depth_ - 1].lanes.size()) return enter_block(rank);
  for (const Lane lane : active) route(lane, rank);
  reconverge();
}

void Machine::reconverge() {
  while (depth_ != 0) {
    const Frame& frame = frames_[depth_ - 1];
    charge(frame.lanes.size() / 4);
    uint32_t earliest = returned;
    for (const Lane lane : frame.lanes) earliest = std::min(earliest, lanes_[lane].target);
    active.clear();
    for (const Lane lane : frame.lanes) {
      if (lanes_[lane].target == earliest) active.push_back(lane);
    }
    if (earliest != returned) return enter_block(earliest);
    next_ = frame.call_site + 1;
    --depth_;
    if (!active.empty()) return;
  }
}

void Machine::call(const Function& callee, const Instruction& call_site) {
  if (depth_ >= launch_->call_tree.size()) return lose_everything("is recursive");
  if (depth_ == frames_.size()) frames_.emplace_back();
  Frame& frame = frames_[depth_++];
  frame.function = &callee;
  frame.call_site = &call_site;
  frame.lanes = active;
  enter_block(0);
}

void Machine::return_from_call(const Operand& value) {
  const Operand& result = frames_[depth_ - 1].call_site->result;
  for (uint32_t i = 0; i < result.cells; ++i) {
    for (const Lane lane : active) at(result, i, lane) = at(value, i, lane);
  }
  for (const Lane lane : active) route(lane, returned);
  reconverge();
}

void Machine::end_invocations() {
  for (const Lane lane : active) route(lane, ended);
  reconverge();
}

// Strictly, undefined behaviour voids everything. But what one invocation does cannot change how another was
// optimized, so only those that could have seen it are given up.
void Machine::retire_lost_lanes() {
  const Traits& traits = launch_->traits;
  const unsigned reach = traits.sees_quad ? quad_size : 1;
  for (const Loss& loss : losses) {
    if (outcome_->lost[loss.lane]) continue;
    outcome_->losses.push_back(loss);
    const size_t first = size_t{loss.lane} / reach * reach;
    for (size_t lane = first; lane < std::min(first + reach, lane_count); ++lane) {
      outcome_->lost[lane] = true;
      lanes_[lane].target = ended;
    }
  }
  losses.clear();
  if (launch_->is_workgroup || traits.sees_group || traits.writes_shared_memory) {
    outcome_->is_void = true;
    active.clear();
    depth_ = 0;
    return;
  }
  std::erase_if(active, [&](Lane lane) { return outcome_->lost[lane]; });
  if (active.empty()) reconverge();
}

void Machine::lose_everything(const char* why) {
  outcome_->losses.push_back({active.empty() ? Lane{0} : active[0], current_->id, why, false});
  outcome_->is_void = true;
  losses.clear();
  active.clear();
  depth_ = 0;
}

}  // namespace hone::check
