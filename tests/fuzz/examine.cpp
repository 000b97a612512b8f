#include "fuzz/examine.h"

#include "generator/random.h"
#include "grammar/grammar.h"
#include "hone/pipeline.h"
#include "hone/specialize.h"

namespace hone::fuzz {
namespace {

/// A value for each conversion that takes one, such that small modules have something for it to do.
constexpr std::string_view conversions_with_values[] = {
    "convert-to-sampled-image=0:0 0:1",
    "eliminate-dead-input-components=any-stage",
    "eliminate-dead-output-stores=1:0",
    "lower-clip-cull-distances=8",
    "lower-images=bindless",
    "lower-samplers=clamp",
    "modify-maximal-reconvergence=add",
    "modify-maximal-reconvergence=remove",
    "set-spec-const-default-value=0:0 1:3 2:true",
    "struct-packing=S:std430",
    "switch-descriptorset=0:1",
};

std::string random_conversion(generator::Random& random) {
  const ConversionInfo& conversion = random.pick(conversions());
  const bool needs_value = !conversion.value.empty() && !conversion.value.starts_with('[');
  if (!needs_value && random.chance(95)) return std::string(conversion.name);
  return std::string(random.pick(std::span<const std::string_view>(conversions_with_values)));
}

std::optional<std::string> fault_in(const Result& result, const generator::Optimizer& optimize) {
  if (result.error.starts_with("internal error")) return result.error;
  if (result.ok() == result.words.empty()) return "the result has both an output and an error, or neither";
  if (!result.ok()) return std::nullopt;

  const Result reread = optimize(result.words, {.preset = Preset::None});
  if (!reread.ok()) return "hone refuses its own output: " + reread.error;
  return std::nullopt;
}

/// A stage that fits this one: inputs and outputs change places, and a fragment shader becomes a vertex shader, and
/// anything else a fragment shader.
std::vector<uint32_t> mirrored(std::span<const uint32_t> original) {
  std::vector<uint32_t> words(original.begin(), original.end());
  const auto exchange = [](uint32_t& word, auto a, auto b) {
    if (word == static_cast<uint32_t>(a) || word == static_cast<uint32_t>(b))
      word ^= static_cast<uint32_t>(a) ^ static_cast<uint32_t>(b);
  };
  for (size_t at = header_words; at + 3 < words.size() && words[at] >> 16 != 0; at += words[at] >> 16) {
    using enum spv::ExecutionModel;
    using enum spv::StorageClass;
    const std::optional<Op> op = core_op(words[at] & 0xFFFF);
    if (op == Op::TypePointer) exchange(words[at + 2], Input, Output);
    if (op == Op::Variable) exchange(words[at + 3], Input, Output);
    if (op == Op::EntryPoint)
      words[at + 1] = static_cast<uint32_t>(words[at + 1] == static_cast<uint32_t>(Fragment) ? Vertex : Fragment);
  }
  return words;
}

}  // namespace

Options options_for(std::span<const uint32_t> words) {
  if (words.size() <= options_word || (words[options_word] & options_are_random) == 0) return {};
  generator::Random random(words[options_word]);
  Options options = generator::random_list(random);
  if (random.chance(25)) options.preset = random.chance(50) ? Preset::Performance : Preset::Size;
  while (random.chance(50)) options.conversions.push_back(random_conversion(random));
  options.preserve_bindings = random.chance(20);
  options.preserve_interface = random.chance(20);
  options.preserve_spec_constants = random.chance(20);
  options.print_steps = random.chance(5);
  if (options.print_steps) options.on_step = [](const Step&) {};
  return options;
}

std::optional<std::string> examine(std::span<const uint32_t> words, const generator::Optimizer& optimize) {
  return fault_in(optimize(words, options_for(words)), optimize);
}

std::optional<std::string> examine_variant(std::span<const uint32_t> words) {
  const PreparedModule prepared(words);
  generator::Random random(words.size() > options_word ? words[options_word] : 0);
  std::vector<SpecializationEntry> entries;
  std::vector<int64_t> data;
  for (const SpecializationConstant& constant : prepared.constants()) {
    if (random.chance(30) || (!entries.empty() && entries.back().id == constant.id)) continue;
    entries.push_back({constant.id, static_cast<uint32_t>(std::span(data).size_bytes()), constant.size});
    data.push_back(random.pick({-1, 0, 1, 2, 7}));
  }
  const SpecializationInfo values = {static_cast<uint32_t>(entries.size()), entries.data(),
                                     std::span(data).size_bytes(), data.data()};
  const Unset unset = random.chance(50) ? Unset::Stay : Unset::TakeDefaults;
  return fault_in(prepared.specialize(values, unset), generator::hone_optimizer());
}

std::optional<std::string> examine_pipeline(std::span<const uint32_t> words) {
  const std::vector<uint32_t> neighbour = mirrored(words);
  const std::span<const uint32_t> modules[] = {words, neighbour};
  const PipelineResult result = optimize_pipeline(modules, {.pack_locations = words.size() % 2 == 0});
  if (result.error.starts_with("internal error")) return result.error;
  for (const StageResult& stage : result.stages) {
    if (stage.stage.empty()) continue;
    if (auto fault = fault_in(stage, generator::hone_optimizer())) return fault;
  }
  return std::nullopt;
}

}  // namespace hone::fuzz
