// Operations across a subgroup or a workgroup. The set of active lanes is their hidden operand.
#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "check/ops/groups.h"
#include "check/ops/ops.h"
#include "check/run/machine.h"

namespace hone::check {
namespace {

/// The instructions from the first subgroup extensions have no scope operand.
size_t first_operand(Op op) {
  return name(op).starts_with("Subgroup") || op == Op::GroupNonUniformQuadAllKHR || op == Op::GroupNonUniformQuadAnyKHR
             ? 0
             : 1;
}

uint64_t scope_size(Machine& machine, const Instruction& in) {
  if (in.op == Op::GroupNonUniformQuadAllKHR || in.op == Op::GroupNonUniformQuadAnyKHR) return quad_size;
  const bool is_workgroup =
      first_operand(in.op) == 1 && Scope(machine.at(in[0], 0, machine.active[0]).bits) == Scope::Workgroup;
  return is_workgroup ? max_lanes : subgroup_size;
}

void set_result(Machine& machine, const Instruction& in, Group group, size_t component, Cell value) {
  for (const Lane lane : group) machine.at(in.result, component, lane) = value;
}

void elect(Machine& machine, const Instruction& in) {
  for_each_group(machine, subgroup_size, [&](Group group) {
    for (const Lane lane : group) machine.at(in.result, 0, lane) = {lane == group[0] ? 1U : 0U};
  });
}

template <bool IsAll>
void vote(Machine& machine, const Instruction& in) {
  const Cell* votes = machine.row(in[first_operand(in.op)]);
  for_each_group(machine, scope_size(machine, in), [&](Group group) {
    Cell result{IsAll ? 1 : 0};
    for (const Lane lane : group) {
      result = {IsAll ? result.bits & votes[lane].bits : result.bits | votes[lane].bits,
                result.state | votes[lane].state};
    }
    set_result(machine, in, group, 0, result);
  });
}

void all_equal(Machine& machine, const Instruction& in) {
  const Operand& value = in[first_operand(in.op)];
  const FloatUnit unit = machine.float_unit(value.scalar(), in);
  for_each_group(machine, subgroup_size, [&](Group group) {
    Cell result{1};
    for (uint32_t component = 0; component < value.cells; ++component) {
      const Cell* row = machine.row(value, component);
      for (const Lane lane : group) {
        const bool is_real = is_float(value.scalar());
        const bool equal = is_real ? unit.read(row[lane]).value == unit.read(row[group[0]]).value
                                   : row[lane].bits == row[group[0]].bits;
        result = {equal ? result.bits : 0, result.state | (is_real ? unit.read(row[lane]).state : row[lane].state)};
      }
    }
    set_result(machine, in, group, 0, result);
  });
}

void ballot(Machine& machine, const Instruction& in) {
  const Cell* votes = machine.row(in[first_operand(in.op)]);
  for_each_group(machine, subgroup_size, [&](Group group) {
    Cell mask;
    for (const Lane lane : group)
      mask = {mask.bits | (votes[lane].bits & 1) << lane % subgroup_size, mask.state | votes[lane].state};
    for (uint32_t i = 0; i < in.result.cells; ++i) set_result(machine, in, group, i, i == 0 ? mask : Cell{});
  });
}

Cell inspect_ballot(Machine& machine, const Instruction& in, Lane lane) {
  const Cell mask = machine.at(in[in.op == Op::GroupNonUniformBallotBitCount ? 2 : 1], 0, lane);
  const unsigned own = lane % subgroup_size;
  const State if_empty = mask.state | state_if(mask.bits == 0, State::Undefined);
  switch (in.op) {
    case Op::GroupNonUniformInverseBallot: return {mask.bits >> own & 1, mask.state};
    case Op::GroupNonUniformBallotFindLSB: return {static_cast<uint64_t>(std::countr_zero(mask.bits)), if_empty};
    case Op::GroupNonUniformBallotFindMSB:
      return {static_cast<uint64_t>(63 - std::countl_zero(mask.bits | 1)), if_empty};
    case Op::GroupNonUniformBallotBitExtract: {
      const Cell index = machine.at(in[2], 0, lane);
      return {mask.bits >> index.bits % subgroup_size & 1,
              mask.state | index.state | state_if(index.bits >= subgroup_size, State::Undefined)};
    }
    default: {
      const auto operation = GroupOperation(in[1].word);
      const unsigned counted = operation == GroupOperation::Reduce          ? subgroup_size
                               : operation == GroupOperation::InclusiveScan ? own + 1
                                                                            : own;
      return {static_cast<uint64_t>(std::popcount(mask.bits & low_bits(counted))), mask.state};
    }
  }
}

void inspect_ballots(Machine& machine, const Instruction& in) {
  for (const Lane lane : machine.active) machine.at(in.result, 0, lane) = inspect_ballot(machine, in, lane);
}

/// The position, within its group, of the lane that `lane` reads from.
uint64_t source_position(Machine& machine, const Instruction& in, uint64_t own, uint64_t argument, Lane lane) {
  switch (in.op) {
    case Op::GroupNonUniformShuffleXor:
    case Op::SubgroupShuffleXorINTEL: return own ^ argument;
    case Op::GroupNonUniformShuffleUp: return own - argument;
    case Op::GroupNonUniformShuffleDown: return own + argument;
    case Op::GroupNonUniformQuadBroadcast: return argument < quad_size ? own - own % quad_size + argument : max_lanes;
    case Op::GroupNonUniformQuadSwap: return own ^ (argument + 1);
    case Op::GroupNonUniformRotateKHR: {
      const uint64_t cluster =
          in.operands.size() > 3 ? std::max<uint64_t>(machine.at(in[3], 0, lane).bits, 1) : subgroup_size;
      return own - own % cluster + (own + argument) % cluster;
    }
    default: return argument;
  }
}

void shuffle(Machine& machine, const Instruction& in) {
  const size_t first = first_operand(in.op);
  const uint64_t size = scope_size(machine, in);
  const bool takes_first = in.op == Op::GroupNonUniformBroadcastFirst || in.op == Op::SubgroupFirstInvocationKHR;
  for_each_group(machine, size, [&](Group group) {
    for (const Lane lane : group) {
      const Cell argument = takes_first ? Cell{group[0] % size} : machine.at(in[first + 1], 0, lane);
      const uint64_t position = source_position(machine, in, lane % size, argument.bits, lane);
      const auto source = static_cast<Lane>(lane - lane % size + position);
      const bool is_there = position < size && std::ranges::binary_search(group, source);
      for (uint32_t i = 0; i < in.result.cells; ++i) {
        const Cell value = is_there ? machine.at(in[first], i, source) : undefined_cell;
        machine.at(in.result, i, lane) = {value.bits, value.state | argument.state};
      }
    }
  });
}

enum class Reduction : uint8_t { None, Add, Multiply, Min, Max, SignedMin, SignedMax, And, Or, Xor };

// The core, kernels and several extensions spell the same reductions, as in OpGroupNonUniformSMin and OpGroupSMin.
Reduction reduction_of(Op op) {
  constexpr std::array<std::pair<std::string_view, Reduction>, 9> names = {{{"Add", Reduction::Add},
                                                                            {"Mul", Reduction::Multiply},
                                                                            {"SMin", Reduction::SignedMin},
                                                                            {"SMax", Reduction::SignedMax},
                                                                            {"Min", Reduction::Min},
                                                                            {"Max", Reduction::Max},
                                                                            {"And", Reduction::And},
                                                                            {"Or", Reduction::Or},
                                                                            {"Xor", Reduction::Xor}}};
  const Layout operands = layout(op);
  if (operands.size() < 2 || operands[1].kind != OperandKind::GroupOperation) return Reduction::None;
  for (const auto& [part, reduction] : names) {
    if (name(op).find(part) != std::string_view::npos) return reduction;
  }
  return Reduction::None;
}

uint64_t identity_of(Reduction reduction, Scalar scalar) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const unsigned width = bit_width(scalar);
  switch (reduction) {
    case Reduction::Multiply: return is_float(scalar) ? encode_float(1, scalar) : 1;
    case Reduction::Min: return is_float(scalar) ? encode_float(infinity, scalar) : low_bits(width);
    case Reduction::Max: return is_float(scalar) ? encode_float(-infinity, scalar) : 0;
    case Reduction::SignedMin: return sign_bit(width) - 1;
    case Reduction::SignedMax: return sign_bit(width);
    case Reduction::And: return low_bits(width);
    default: return 0;
  }
}

uint64_t combine_integers(Reduction reduction, uint64_t a, uint64_t b, unsigned width) {
  switch (reduction) {
    case Reduction::Add: return a + b;
    case Reduction::Multiply: return a * b;
    case Reduction::Min: return std::min(a, b);
    case Reduction::Max: return std::max(a, b);
    case Reduction::SignedMin: return sign_extend(a, width) < sign_extend(b, width) ? a : b;
    case Reduction::SignedMax: return sign_extend(a, width) < sign_extend(b, width) ? b : a;
    case Reduction::And: return a & b;
    case Reduction::Or: return a | b;
    default: return a ^ b;
  }
}

Cell combine(Reduction reduction, const FloatUnit& unit, Cell a, Cell b) {
  if (!is_float(unit.format())) {
    const unsigned width = bit_width(unit.format());
    return {combine_integers(reduction, a.bits, b.bits, width) & low_bits(width), a.state | b.state};
  }
  switch (reduction) {
    case Reduction::Add: return unit.write(unit.read(a) + unit.read(b));
    case Reduction::Multiply: return unit.write(unit.read(a) * unit.read(b));
    case Reduction::Min: return unit.write(minimum(unit.read_for_ordering(a), unit.read_for_ordering(b)));
    default: return unit.write(maximum(unit.read_for_ordering(a), unit.read_for_ordering(b)));
  }
}

void reduce(Machine& machine, const Instruction& in) {
  const Reduction reduction = reduction_of(in.op);
  const auto operation = GroupOperation(in[1].word);
  if (operation > GroupOperation::ClusteredReduce) {
    for (const Lane lane : machine.active) machine.give_up(lane, in, "is partitioned, which is not modelled");
    return;
  }
  const bool is_clustered = operation == GroupOperation::ClusteredReduce;
  const uint64_t size = is_clustered ? machine.at(in[3], 0, machine.active[0]).bits : scope_size(machine, in);
  const FloatUnit unit = machine.float_unit(in.result.scalar(), in).loosened();
  for_each_group(machine, std::max<uint64_t>(size, 1), [&](Group group) {
    for (uint32_t component = 0; component < in.result.cells; ++component) {
      Cell total{identity_of(reduction, unit.format())};
      for (const Lane lane : group) {
        const Cell before = std::exchange(total, combine(reduction, unit, total, machine.at(in[2], component, lane)));
        machine.at(in.result, component, lane) = operation == GroupOperation::ExclusiveScan ? before : total;
      }
      if (is_clustered || operation == GroupOperation::Reduce) set_result(machine, in, group, component, total);
    }
  });
}

}  // namespace

Action group_action(Op op) {
  switch (op) {
    case Op::GroupNonUniformElect: return elect;
    case Op::GroupAll:
    case Op::GroupNonUniformAll:
    case Op::GroupNonUniformQuadAllKHR:
    case Op::SubgroupAllKHR: return vote<true>;
    case Op::GroupAny:
    case Op::GroupNonUniformAny:
    case Op::GroupNonUniformQuadAnyKHR:
    case Op::SubgroupAnyKHR: return vote<false>;
    case Op::GroupNonUniformAllEqual:
    case Op::SubgroupAllEqualKHR: return all_equal;
    case Op::GroupNonUniformBallot:
    case Op::SubgroupBallotKHR: return ballot;
    case Op::GroupNonUniformInverseBallot:
    case Op::GroupNonUniformBallotBitExtract:
    case Op::GroupNonUniformBallotBitCount:
    case Op::GroupNonUniformBallotFindLSB:
    case Op::GroupNonUniformBallotFindMSB: return inspect_ballots;
    case Op::GroupBroadcast:
    case Op::GroupNonUniformBroadcast:
    case Op::GroupNonUniformBroadcastFirst:
    case Op::GroupNonUniformShuffle:
    case Op::GroupNonUniformShuffleXor:
    case Op::GroupNonUniformShuffleUp:
    case Op::GroupNonUniformShuffleDown:
    case Op::GroupNonUniformQuadBroadcast:
    case Op::GroupNonUniformQuadSwap:
    case Op::GroupNonUniformRotateKHR:
    case Op::SubgroupFirstInvocationKHR:
    case Op::SubgroupReadInvocationKHR:
    case Op::SubgroupShuffleINTEL:
    case Op::SubgroupShuffleXorINTEL: return shuffle;
    default: return reduction_of(op) == Reduction::None ? nullptr : reduce;
  }
}

}  // namespace hone::check
