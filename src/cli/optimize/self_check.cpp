#include "cli/optimize/self_check.h"

#include <algorithm>
#include <string>
#include <vector>

#include "grammar/operand_walk.h"
#include "support/parse_number.h"

namespace hone::cli {
namespace {

using check::Verdict;

/// A conversion after which the same bindings and inputs need not give the same results.
struct PurposefulChange {
  std::string_view conversion;
  std::string_view what;
};

constexpr PurposefulChange purposeful_changes[] = {
    {"convert-to-sampled-image", "bindings"},
    {"descriptor-array-scalar-replacement", "bindings"},
    {"descriptor-composite-scalar-replacement", "bindings"},
    {"descriptor-scalar-replacement", "bindings"},
    {"legalize-multidim-array", "bindings"},
    {"lower-images", "bindings"},
    {"lower-samplers", "bindings"},
    {"resolve-binding-conflicts", "bindings"},
    {"split-combined-image-sampler", "bindings"},
    {"switch-descriptorset", "bindings"},
    {"struct-packing", "a layout"},
    {"convert-relaxed-to-half", "precision"},
    {"relax-float-ops", "precision"},
    {"eliminate-dead-output-components", "the stage's outputs"},
    {"eliminate-dead-output-stores", "the stage's outputs"},
    {"interface-variable-scalar-replacement", "the stage's interface"},
    {"lower-clip-cull-distances", "the stage's interface"},
    {"split-per-member-structs", "the stage's interface"},
    {"replace-invalid-opcode", "results"},
};

std::string_view name_in(std::string_view conversion) { return conversion.substr(0, conversion.find('=')); }

const PurposefulChange* purposeful_change(std::string_view conversion) {
  const auto* const row = std::ranges::find(purposeful_changes, name_in(conversion), &PurposefulChange::conversion);
  return row == std::end(purposeful_changes) ? nullptr : row;
}

/// Reads "ID:VALUE ID:VALUE".
void fix_specs(std::string_view pairs, std::vector<check::FixedSpec>& specs) {
  while (!pairs.empty()) {
    const std::string_view pair = pairs.substr(0, pairs.find_first_of(" \t\r\n"));
    pairs.remove_prefix(std::min(pairs.size(), pair.size() + 1));
    const size_t colon = pair.find(':');
    if (colon == std::string_view::npos) continue;
    if (const auto id = parse_number(pair.substr(0, colon)))
      specs.push_back({*id, std::string(pair.substr(colon + 1))});
  }
}

/// The SpecId of a constant with this name. The optimizer has accepted the words, and found no other id for the name.
std::optional<uint32_t> spec_id_named(std::span<const uint32_t> module, std::string_view name) {
  std::vector<Word> named;
  for (auto rest = module.subspan(header_words); !rest.empty();) {
    const size_t length = rest[0] >> 16;
    if (length == 0 || length > rest.size()) break;
    const std::span<const Word> words = rest.first(length);
    rest = rest.subspan(length);
    const std::optional<Op> op = core_op(words[0] & 0xFFFF);
    if (op == Op::Name && length > 2 && decode_string(words.subspan(2)) == name) named.push_back(words[1]);
    const bool is_spec_id = op == Op::Decorate && length == 4 && words[2] == static_cast<Word>(spv::Decoration::SpecId);
    if (is_spec_id && std::ranges::count(named, words[1]) != 0) return words[3];
  }
  return std::nullopt;
}

/// Reads "ID=VALUE" or "NAME=VALUE".
void fix_spec(std::span<const uint32_t> module, std::string_view assignment, std::vector<check::FixedSpec>& specs) {
  const size_t equals = assignment.rfind('=');
  std::optional<uint32_t> id = parse_number(assignment.substr(0, equals));
  if (!id) id = spec_id_named(module, assignment.substr(0, equals));
  if (id) specs.push_back({*id, std::string(assignment.substr(equals + 1))});
}

/// The input has to run with the values that conversions have built into the output.
check::Options settings_for(std::span<const uint32_t> input, const Options& options, const Result& output) {
  constexpr std::string_view set_defaults = "set-spec-const-default-value=";
  constexpr std::string_view specialize = "specialize=";
  check::Options settings = check::Options::thorough();
  for (const std::string_view conversion : options.conversions) {
    settings.default_specs = conversion == "freeze-spec-const";
    if (settings.default_specs) break;
    if (conversion.starts_with(set_defaults)) fix_specs(conversion.substr(set_defaults.size()), settings.specs);
    if (conversion.starts_with(specialize)) fix_spec(input, conversion.substr(specialize.size()), settings.specs);
  }
  if (const auto& slot = options.constant_buffer) settings.buffers = {{slot->set, slot->binding, output.constant_data}};
  return settings;
}

class SelfCheck {
 public:
  SelfCheck(std::span<const uint32_t> input, const Optimizer& optimizer) : input_(input), optimizer_(optimizer) {}

  check::Report run(const Result& output, Options options) const {
    check::Report report = compare(output, options);
    if (report.verdict != Verdict::Differs) return report;
    options.on_step = nullptr;
    options.print_steps = false;
    if (auto blamed = find_culprit(options)) return std::move(*blamed);

    for (const std::string& conversion : options.conversions) {
      const PurposefulChange* const change = purposeful_change(conversion);
      if (!change) continue;
      report.verdict = Verdict::NoVerdict;
      report.message =
          std::string("no verdict: --").append(change->conversion).append(" changes ").append(change->what);
      report.message += " on purpose; no difference was found in the rest of the work";
      return report;
    }
    report.message = "the result computes something else, but not in a rerun: " + report.message;
    return report;
  }

 private:
  check::Report compare(const Result& output, const Options& options) const {
    return check::compare(input_, output.words, settings_for(input_, options, output));
  }

  /// Adds the flags one at a time.
  std::optional<check::Report> find_culprit(const Options& all) const {
    Options some = all;
    some.transformations.clear();
    some.conversions.clear();
    some.constant_buffer.reset();
    for (const TransformationInfo& transformation : optimizer_.transformations) {
      if (std::ranges::count(all.transformations, transformation.name) == 0) continue;
      some.transformations.emplace_back(transformation.name);
      if (transformation.name == "large-constants") some.constant_buffer = all.constant_buffer;
      if (auto blamed = blame(transformation.name, some)) return blamed;
    }
    for (const std::string& conversion : all.conversions) {
      if (purposeful_change(conversion)) continue;
      some.conversions.push_back(conversion);
      if (auto blamed = blame(name_in(conversion), some)) return blamed;
    }
    return std::nullopt;
  }

  std::optional<check::Report> blame(std::string_view name, const Options& options) const {
    const Result result = optimizer_.optimize(input_, options);
    if (!result.ok()) return std::nullopt;
    check::Report report = compare(result, options);
    if (report.verdict != Verdict::Differs) return std::nullopt;
    report.message = std::string("--").append(name) + " changes what the module computes: " + report.message;
    return report;
  }

  std::span<const uint32_t> input_;
  const Optimizer& optimizer_;
};

}  // namespace

check::Report self_check(std::span<const uint32_t> input, const Result& output, const Options& options,
                         const Optimizer& optimizer) {
  return SelfCheck(input, optimizer).run(output, options);
}

}  // namespace hone::cli
