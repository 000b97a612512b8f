// That the programs are valid is tested where they are optimized. Here: that they are repeatable and varied.

#include "generator/generator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "generator/instructions.h"
#include "generator/program.h"

namespace hone::generator {
namespace {

constexpr uint64_t sample_size = 400;

using Features = std::set<std::string>;

// Names what a module contains, from its words alone.
class Survey {
 public:
  explicit Survey(const Listing& listing) {
    features_.insert("version 1." + std::to_string(listing.header[1] >> 8 & 0xFF));
    for (const Instruction& instruction : listing.instructions) visit(instruction);
  }

  [[nodiscard]] const Features& features() const { return features_; }

 private:
  struct Construct {
    Id merge = 0;
    Id continue_target = 0;  // 0 for a selection
    bool in_continue = false;
    std::set<Id> cases{};
  };

  void note(const char* feature, bool present) {
    if (present) features_.insert(feature);
  }

  void note_enumerant(OperandKind kind, Word value) { features_.emplace(name(*find_enumerant(kind, value))); }

  [[nodiscard]] size_t loop_depth() const {
    return static_cast<size_t>(std::ranges::count_if(open_, [](const Construct& c) { return c.continue_target != 0; }));
  }

  [[nodiscard]] bool in_continue_construct() const { return std::ranges::any_of(open_, &Construct::in_continue); }

  void begin_block(Id label) {
    const bool has_predecessor = branch_targets_.contains(label);
    if (!open_.empty() && open_.back().merge == label) {
      note("unreachable merge", !has_predecessor);
      note("loop left only by return", !has_predecessor && open_.back().continue_target != 0);
      open_.pop_back();
    }
    if (!open_.empty() && open_.back().continue_target == label) {
      note("unreachable continue target", !has_predecessor);
      open_.back().in_continue = true;
    }
    block_ = label;
    block_has_call_ = false;
  }

  void visit_control_flow(const Instruction& instruction) {
    const Words& operands = instruction.operands;
    switch (instruction.op) {
      case Op::Label: begin_block(instruction.result); break;
      case Op::LoopMerge:
        note("nested loop", loop_depth() > 0);
        note("single-block loop", operands[1] == block_);
        note("call in a loop header", block_has_call_);
        if (operands[2] != 0) note_enumerant(OperandKind::LoopControl, operands[2]);
        open_.push_back({operands[0], operands[1]});
        break;
      case Op::SelectionMerge:
        note("selection in a continue construct", in_continue_construct());
        if (operands[1] != 0) note_enumerant(OperandKind::SelectionControl, operands[1]);
        open_.push_back({operands[0]});
        break;
      case Op::Switch:
        open_.back().cases.insert(operands.begin() + 1, operands.end());
        open_.back().cases.erase(open_.back().merge);
        branch_targets_.insert(operands.begin() + 1, operands.end());
        break;
      case Op::Branch:
        note("fall-through", !open_.empty() && open_.back().cases.contains(operands[0]));
        branch_targets_.insert(operands[0]);
        break;
      case Op::BranchConditional:
        note("branch without a merge", previous_ != Op::SelectionMerge && previous_ != Op::LoopMerge);
        note("constant condition", defined_by(operands[0]) == Op::ConstantTrue);
        note("do-while(false)", defined_by(operands[0]) == Op::ConstantFalse && defined_by(operands[1]) == Op::Label);
        branch_targets_.insert({operands[1], operands[2]});
        break;
      case Op::Return:
      case Op::ReturnValue:
        note("return from a nested loop", loop_depth() > 1);
        note("return from a switch", std::ranges::any_of(open_, [](const Construct& c) { return !c.cases.empty(); }));
        break;
      case Op::FunctionCall:
        note("call in a continue construct", in_continue_construct());
        note("function called again", !called_.insert(operands[0]).second);
        note("one variable passed twice", std::ranges::any_of(operands, [&](Id id) {
               return defined_by(id) == Op::Variable && std::ranges::count(operands, id) > 1;
             }));
        block_has_call_ = true;
        break;
      default: break;
    }
  }

  void visit_declaration(const Instruction& instruction) {
    const Words& operands = instruction.operands;
    switch (instruction.op) {
      case Op::Capability: note_enumerant(OperandKind::Capability, operands[0]); break;
      case Op::Decorate: note_enumerant(OperandKind::Decoration, operands[1]); break;
      case Op::EntryPoint:
        note_enumerant(OperandKind::ExecutionModel, operands[0]);
        note("several entry points", previous_ == Op::EntryPoint);
        break;
      case Op::Function: note("DontInline", has_bit(operands[0], spv::FunctionControl::DontInline)); break;
      case Op::FunctionParameter: note("pointer parameter", defined_by(instruction.type) == Op::TypePointer); break;
      case Op::TypeArray:
        note("array of arrays", defined_by(operands[0]) == Op::TypeArray);
        note("array of structs", defined_by(operands[0]) == Op::TypeStruct);
        break;
      case Op::ConstantComposite: note("large table", operands.size() > 16); break;
      case Op::Phi:
        note("phi of an array", defined_by(instruction.type) == Op::TypeArray);
        note("phi of a struct", defined_by(instruction.type) == Op::TypeStruct);
        note("phi of flags",
             defined_by(operands[0]) == Op::ConstantTrue && defined_by(operands.end()[-2]) == Op::ConstantFalse);
        break;
      case Op::Variable:
        note_enumerant(OperandKind::StorageClass, operands[0]);
        note("initializer", operands.size() > 1);
        break;
      default: break;
    }
  }

  void visit_uses(const Instruction& instruction) {
    for (const size_t position : id_positions(instruction)) {
      const auto found = definitions_.find(instruction.operands[position]);
      if (found == definitions_.end() || instruction.op == Op::Phi) continue;
      const auto [op, loop] = found->second;
      note("chain of chains", instruction.op == Op::AccessChain && op == Op::AccessChain);
      if (loop == 0 || op == Op::Label || std::ranges::count(open_, loop, &Construct::merge) != 0) continue;
      features_.insert(op == Op::AccessChain ? "chain used after its loop" : "value used after its loop");
    }
  }

  void visit(const Instruction& instruction) {
    features_.insert("Op" + std::string(name(instruction.op)));
    visit_control_flow(instruction);
    visit_declaration(instruction);
    visit_uses(instruction);
    Definition& definition = definitions_[instruction.result] = {instruction.op};
    for (const Construct& construct : open_) {
      if (construct.continue_target != 0) definition.loop_merge = construct.merge;
    }
    previous_ = instruction.op;
  }

  [[nodiscard]] Op defined_by(Id id) const { return definitions_.contains(id) ? definitions_.at(id).op : Op::Nop; }

  struct Definition {
    Op op = Op::Nop;
    Id loop_merge = 0;  // of the innermost loop around it
  };

  Features features_;
  std::map<Id, Definition> definitions_;
  std::set<Id> branch_targets_;
  std::set<Id> called_;
  std::vector<Construct> open_;
  Op previous_ = Op::Nop;
  Id block_ = 0;
  bool block_has_call_ = false;
};

TEST(Generator, GivesEachSeedOneProgramOfItsOwn) {
  std::set<Words> programs;
  for (uint64_t seed = 0; seed < 50; ++seed) programs.insert(generate(seed));
  for (uint64_t seed = 50; seed-- > 0;) programs.insert(generate(seed));
  EXPECT_EQ(programs.size(), 50);
}

// A seed in a bug report has to mean the same under another compiler. After a deliberate change to the generator, take
// the new digest from a GCC build and confirm it with Clang: the two evaluate arguments in opposite orders.
TEST(Generator, GivesTheSameProgramsOnEveryHost) {
  uint64_t digest = 0xCBF29CE484222325;  // FNV-1a
  for (uint64_t seed = 0; seed < sample_size; ++seed) {
    for (const Word word : generate(seed)) digest = (digest ^ word) * 0x100000001B3;
  }
  EXPECT_EQ(digest, 0x0B843D318EA58356U);
}

TEST(Generator, PutsEachFeatureInSeveralProgramsOfASample) {
  std::map<std::string, unsigned> programs_with;
  for (uint64_t seed = 0; seed < sample_size; ++seed) {
    const Survey survey(decode(generate(seed)).value_or(Listing{Words(header_words), {}}));
    for (const std::string& feature : survey.features()) ++programs_with[feature];
  }
  // clang-format off
  for (const char* feature : {
      "version 1.0", "version 1.1", "version 1.2", "version 1.3", "version 1.4", "version 1.5", "version 1.6",
      "GLCompute", "Fragment", "several entry points", "Int8", "Int16", "Int64", "Float16", "Float64",
      "NoContraction", "RelaxedPrecision", "Aliased", "NonWritable", "SpecId", "OpSpecConstantOp", "OpLine",
      "Private", "Workgroup", "PushConstant", "StorageBuffer", "BufferBlock", "initializer",
      "nested loop", "single-block loop", "do-while(false)", "loop left only by return", "fall-through",
      "branch without a merge", "constant condition", "unreachable merge", "unreachable continue target",
      "return from a nested loop", "return from a switch", "value used after its loop", "chain used after its loop",
      "call in a loop header", "call in a continue construct", "selection in a continue construct",
      "function called again", "pointer parameter", "DontInline", "chain of chains",
      "OpPhi", "OpUndef", "OpUnreachable", "OpKill", "OpDPdx", "OpControlBarrier", "OpAtomicIAdd", "OpCopyMemory",
      "OpTypeMatrix", "OpTypeArray", "OpCompositeInsert", "OpCompositeExtract", "OpVectorShuffle",
      "OpVectorExtractDynamic", "OpMatrixTimesVector", "OpSDiv", "OpShiftRightArithmetic", "OpConvertFToS",
      "array of arrays", "array of structs", "large table", "phi of an array", "phi of a struct", "phi of flags",
      "one variable passed twice", "Unroll", "DontUnroll", "Flatten", "DontFlatten", "Restrict", "Coherent",
      "OpCopyLogical", "OpMemoryBarrier", "OpDemoteToHelperInvocation", "OpTerminateInvocation"}) {
    EXPECT_GE(programs_with[feature], 3) << feature;
  }
  // clang-format on
}

// The interpreter can judge what an atomic returns, and what a neighbour stored, but not both in one run.
TEST(Generator, IgnoresWhatAtomicsReturnWhereInvocationsShareMemory) {
  unsigned atomics = 0;
  for (uint64_t seed = 0; seed < 5 * sample_size; ++seed) {
    if (!Program(seed).profile.shares_memory()) continue;
    std::set<Id> returned;
    const Listing listing = decode(generate(seed)).value_or(Listing{});
    for (const Instruction& instruction : listing.instructions) {
      for (const size_t position : id_positions(instruction)) {
        EXPECT_FALSE(returned.contains(instruction.operands[position])) << "seed " << seed;
      }
      if (name(instruction.op).starts_with("Atomic")) returned.insert(instruction.result);
    }
    atomics += static_cast<unsigned>(returned.size());
  }
  EXPECT_GE(atomics, 3);
}

TEST(Generator, WritesAFewHundredInstructions) {
  std::vector<size_t> sizes;
  for (uint64_t seed = 0; seed < sample_size; ++seed) {
    sizes.push_back(decode(generate(seed)).value_or(Listing{}).instructions.size());
  }
  std::ranges::sort(sizes);
  EXPECT_GT(sizes[sample_size / 2], 250);
  EXPECT_LT(sizes[sample_size / 2], 800);
  EXPECT_LT(sizes.back(), 3000);
}

}  // namespace
}  // namespace hone::generator
