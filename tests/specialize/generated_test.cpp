// Variants of generated programs, in which specialization constants decide many of the branches.
#include <cstdlib>
#include <map>
#include <random>
#include <spirv-tools/libspirv.hpp>

#include "generator/generator.h"
#include "grammar/grammar.h"
#include "specialize/values.h"

namespace hone::contract {
namespace {

constexpr uint32_t first_switch_id = 100;
constexpr uint32_t switches_of_a_type = 4;

/// Declares new constants of each boolean and 32-bit integer type, and has some branches and selects test them.
class BranchOpener {
 public:
  BranchOpener(std::vector<Word> words, std::mt19937& random) : words_(std::move(words)), random_(random) {}

  std::vector<Word> run() {
    size_t first_type = 0;
    size_t first_function = 0;
    for (size_t at = header_words; at < words_.size(); at += words_[at] >> 16) {
      const Op op = core_op(words_[at] & 0xFFFF).value_or(Op::Nop);
      if (first_type == 0 && (info(op).role == OpRole::Type || op == Op::Line)) first_type = at;
      if (first_function == 0 && op == Op::Function) first_function = at;
      if (info(op).has_type) type_of_[words_[at + 2]] = words_[at + 1];
      if (op == Op::TypeBool || (op == Op::TypeInt && words_[at + 2] == 32)) declare(words_[at + 1], op);
      if (op == Op::BranchConditional || op == Op::Switch) open(words_[at + 1]);
      if (op == Op::Select) open(words_[at + 3]);
    }
    words_.insert(words_.begin() + static_cast<ptrdiff_t>(first_function), constants_.begin(), constants_.end());
    words_.insert(words_.begin() + static_cast<ptrdiff_t>(first_type), decorations_.begin(), decorations_.end());
    return words_;
  }

 private:
  static Word opening(Op op, Word length) { return length << 16 | info(op).code; }

  void declare(Word type, Op op) {
    first_constant_[type] = words_[3];
    for (uint32_t i = 0; i < switches_of_a_type; ++i) {
      const Word id = words_[3]++;
      if (op == Op::TypeBool) constants_.insert(constants_.end(), {opening(Op::SpecConstantFalse, 3), type, id});
      if (op == Op::TypeInt) constants_.insert(constants_.end(), {opening(Op::SpecConstant, 4), type, id, i});
      const auto decoration = static_cast<Word>(spv::Decoration::SpecId);
      decorations_.insert(decorations_.end(), {opening(Op::Decorate, 4), id, decoration, next_spec_id_++});
    }
  }

  void open(Word& condition) {
    const auto first = first_constant_.find(type_of_[condition]);
    if (first != first_constant_.end() && random_() % 3 == 0)
      condition = first->second + static_cast<Word>(random_() % switches_of_a_type);
  }

  std::vector<Word> words_;
  std::mt19937& random_;
  std::map<Word, Word> type_of_;
  std::map<Word, Word> first_constant_;
  std::vector<Word> constants_;
  std::vector<Word> decorations_;
  Word next_spec_id_ = first_switch_id;
};

/// For most of the new constants.
Values random_values(const PreparedModule& prepared, std::mt19937& random) {
  Values values;
  for (const SpecializationConstant& constant : prepared.constants()) {
    const uint32_t choices = constant.kind == SpecializationConstant::Kind::Boolean ? 2 : 5;
    if (constant.id >= first_switch_id && random() % 8 != 0)
      values.set(constant.id, static_cast<uint32_t>(random() % choices));
  }
  return values;
}

TEST(GeneratedVariants, AreValidAndComputeTheSame) {
  const char* const wanted = std::getenv("HONE_VARIANT_PROGRAMS");  // NOLINT(concurrency-mt-unsafe)
  const uint32_t programs = wanted ? static_cast<uint32_t>(std::stoul(wanted)) : 60;
  spvtools::SpirvTools khronos(SPV_ENV_UNIVERSAL_1_6);
  std::string complaint;
  khronos.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { complaint = message; });
  uint32_t compared = 0;
  for (uint32_t seed = 0; seed < programs; ++seed) {
    std::mt19937 random(seed);
    const std::vector<Word> program = BranchOpener(generator::generate(seed), random).run();
    if (!HONE_CURRENT_TOOLS && !khronos.Validate(program)) continue;
    // Without optimizing, the stranger shapes of control flow are still there.
    const PreparedModule prepared(program, {.preset = seed % 2 == 0 ? Preset::Performance : Preset::None});
    for (const Unset unset : {Unset::Stay, Unset::TakeDefaults}) {
      const Values values = random_values(prepared, random);
      const Result variant = prepared.specialize(values.info(), unset);
      ASSERT_EQ(variant.error, "") << "seed " << seed;
      EXPECT_TRUE(khronos.Validate(variant.words)) << "seed " << seed << ": " << complaint;
      // A loop may have lost its end.
      const check::Options briefly = {.min_runs = 4,
                                      .max_runs = 4,
                                      .steps_per_run = 50'000,
                                      .specs = values.specs(),
                                      .default_specs = unset == Unset::TakeDefaults};
      const check::Report report = check::compare(program, variant.words, briefly);
      EXPECT_NE(report.verdict, check::Verdict::Differs) << "seed " << seed << ": " << report.message;
      compared += report.verdict == check::Verdict::Same ? 1 : 0;
    }
  }
  RecordProperty("compared", static_cast<int>(compared));
  EXPECT_GT(compared, programs / 2);
}

}  // namespace
}  // namespace hone::contract
