#include "compat/run.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ostream>
#include <utility>

#include "hone/hone.h"

namespace hone::compat {
namespace {

using Flags = std::vector<std::string>;

std::string comma_separated(const std::unordered_set<uint32_t>* numbers) {
  if (!numbers) throw RunError("a pass was given no set of live inputs");
  std::vector<uint32_t> sorted(numbers->begin(), numbers->end());
  std::ranges::sort(sorted);
  std::string text;
  for (const uint32_t number : sorted) text.append(text.empty() ? "" : ",").append(std::to_string(number));
  return text;
}

Flags flags_for(const std::vector<Pass>& passes, const RunSettings& settings) {
  Flags flags;
  for (const Pass& pass : passes) {
    if (!pass.flag.empty()) flags.push_back(pass.flag);
    if (pass.reads) {
      flags.back() += "=" + comma_separated(pass.reads->locations) + ":" + comma_separated(pass.reads->built_ins);
    }
    flags.insert(flags.end(), pass.beside.begin(), pass.beside.end());
  }
  if (settings.preserve_bindings) flags.emplace_back("--preserve-bindings");
  if (settings.preserve_spec_constants) flags.emplace_back("--preserve-spec-constants");
  return flags;
}

void print_step(const Setup& setup, const Step& step) {
  if (setup.print_all && !step.text.empty()) *setup.print_all << "; after " << step.name << '\n' << step.text << '\n';
  if (setup.time_report) {
    *setup.time_report << step.name << ": " << step.time.count() << " ns, " << step.instructions << " instructions\n";
  }
}

Options options_for(const Flags& flags, const Setup& setup, const RunSettings& settings) {
  Options options{.preset = Preset::None, .max_id_bound = settings.max_id_bound};
  for (const std::string& flag : flags) {
    if (const std::optional<std::string> refusal = add_flag(options, flag)) throw RunError(*refusal);
  }
  options.print_steps = setup.print_all != nullptr;
  if (setup.print_all || setup.time_report) options.on_step = [&setup](const Step& step) { print_step(setup, step); };
  return options;
}

/// Some callers ignore a failure, and nothing in a module says who optimized it. This shows what hone did.
void trace(const Flags& flags, size_t input_size, const Result& result) {
  const char* const wish = std::getenv("HONE_TRACE");
  if (!wish || !*wish) return;
  std::string line = "hone:";
  for (const std::string& flag : flags) line.append(" ").append(flag);
  line.append(": ").append(
      result.ok() ? std::to_string(input_size) + " words became " + std::to_string(result.words.size()) : "failed");
  std::fputs(line.append("\n").c_str(), stderr);
}

std::optional<RunError> validate(const Setup& setup, const RunSettings& settings, std::span<const uint32_t> words) {
  if (has_core_library()) return find_fault(setup.environment, settings.validator_options, words);
  setup.report(SPV_MSG_WARNING, "the module is not validated, as libSPIRV-Tools is not there");
  return std::nullopt;
}

void fill(const LiveSets& sets, const LiveInputs& found) {
  if (sets.locations) *sets.locations = {found.locations.begin(), found.locations.end()};
  if (sets.built_ins) *sets.built_ins = {found.built_ins.begin(), found.built_ins.end()};
}

}  // namespace

std::vector<uint32_t> run_passes(Setup& setup, const RunSettings& settings, std::span<const uint32_t> words) {
  if (settings.validate_input) {
    if (const std::optional<RunError> fault = validate(setup, settings, words)) throw RunError(*fault);
  }
  const std::vector<Pass> passes = std::exchange(setup.passes, {});
  const Flags flags = flags_for(passes, settings);
  Result result = Context().optimize(words, options_for(flags, setup, settings));
  trace(flags, words.size(), result);
  for (const std::string& warning : result.warnings) setup.report(SPV_MSG_WARNING, warning);
  if (!result.ok()) throw RunError(result.error);

  if (setup.validate_output) {
    if (const std::optional<RunError> fault = validate(setup, settings, result.words)) {
      throw RunError(std::string("the output is invalid: ") + fault->what(), fault->position);
    }
  }
  for (const Pass& pass : passes) {
    if (pass.fills) fill(*pass.fills, result.live_inputs);
  }
  return std::move(result.words);
}

}  // namespace hone::compat
