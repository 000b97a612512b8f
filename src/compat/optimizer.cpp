// `spvtools::Optimizer`: it collects passes, and hands them to hone all at once.
#include <algorithm>

#include "compat/run.h"
#include "hone/hone.h"

namespace spvtools {
namespace {

using hone::compat::RunSettings;
using hone::compat::Setup;

/// `output` may be where `words` lie, and changes only on success.
template <class ReadSettings>
bool run_and_report(Setup& setup, std::span<const uint32_t> words, std::vector<uint32_t>& output,
                    ReadSettings read_settings) {
  try {
    output = run_passes(setup, read_settings(), words);
    return true;
  } catch (const hone::compat::RunError& error) {
    setup.report(SPV_MSG_ERROR, error.what(), error.position);
    return false;
  }
}

void add_pass(Setup& setup, const std::string& flag, bool preserve_interface) {
  setup.passes.push_back({.flag = flag});
  if (preserve_interface) setup.passes.back().beside = {"--preserve-interface"};
}

}  // namespace

Optimizer::PassToken::PassToken(std::unique_ptr<Impl> contents) : impl(std::move(contents)) {}
Optimizer::PassToken::PassToken(PassToken&& other) noexcept = default;
Optimizer::PassToken& Optimizer::PassToken::operator=(PassToken&& other) noexcept = default;
Optimizer::PassToken::~PassToken() = default;

struct Optimizer::Impl : Setup {};

Optimizer::Optimizer(spv_target_env environment) : impl_(std::make_unique<Impl>()) { SetTargetEnv(environment); }
Optimizer::~Optimizer() = default;

void Optimizer::SetTargetEnv(spv_target_env environment) { impl_->environment = environment; }
void Optimizer::SetMessageConsumer(MessageConsumer consumer) { impl_->consumer = std::move(consumer); }
const MessageConsumer& Optimizer::consumer() const { return impl_->consumer; }

Optimizer& Optimizer::SetPrintAll(std::ostream* stream) {
  impl_->print_all = stream;
  return *this;
}

Optimizer& Optimizer::SetTimeReport(std::ostream* stream) {
  impl_->time_report = stream;
  return *this;
}

Optimizer& Optimizer::SetValidateAfterAll(bool validate) {
  impl_->validate_output = validate;
  return *this;
}

Optimizer& Optimizer::RegisterPass(PassToken&& token) {
  if (token.impl) impl_->passes.push_back(std::move(*token.impl));
  token.impl.reset();
  return *this;
}

Optimizer& Optimizer::RegisterPerformancePasses() { return RegisterPerformancePasses(false); }
Optimizer& Optimizer::RegisterSizePasses() { return RegisterSizePasses(false); }
Optimizer& Optimizer::RegisterLegalizationPasses() { return RegisterLegalizationPasses(false); }

Optimizer& Optimizer::RegisterPerformancePasses(bool preserve_interface) {
  add_pass(*impl_, "-O", preserve_interface);
  return *this;
}

Optimizer& Optimizer::RegisterSizePasses(bool preserve_interface) {
  add_pass(*impl_, "-Os", preserve_interface);
  return *this;
}

Optimizer& Optimizer::RegisterLegalizationPasses(bool preserve_interface) {
  add_pass(*impl_, "--legalize-hlsl", preserve_interface);
  return *this;
}

bool Optimizer::FlagHasValidForm(const std::string& flag) const {
  if (flag == "-O" || flag == "-Os" || (flag.size() > 2 && flag.starts_with("--"))) return true;
  impl_->report(SPV_MSG_ERROR, "'" + flag + "' is not a flag: those are -O, -Os, --NAME and --NAME=VALUE");
  return false;
}

bool Optimizer::RegisterPassFromFlag(const std::string& flag) { return RegisterPassFromFlag(flag, false); }

bool Optimizer::RegisterPassFromFlag(const std::string& flag, bool preserve_interface) {
  if (!FlagHasValidForm(flag)) return false;
  hone::Options trial;
  if (const std::optional<std::string> refusal = hone::add_flag(trial, flag)) {
    impl_->report(SPV_MSG_ERROR, *refusal);
    return false;
  }
  add_pass(*impl_, flag, preserve_interface);
  return true;
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string>& flags) {
  return RegisterPassesFromFlags(flags, false);
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string>& flags, bool preserve_interface) {
  return std::ranges::all_of(flags,
                             [&](const std::string& flag) { return RegisterPassFromFlag(flag, preserve_interface); });
}

std::vector<const char*> Optimizer::GetPassNames() const {
  std::vector<const char*> names;
  for (const hone::compat::Pass& pass : impl_->passes) {
    names.push_back(pass.flag.empty() ? "null" : pass.flag.c_str() + pass.flag.find_first_not_of('-'));
  }
  return names;
}

bool Optimizer::Run(const uint32_t* words, size_t count, std::vector<uint32_t>* output) const {
  return run_and_report(*impl_, {words, count}, *output, [] { return RunSettings{}; });
}

bool Optimizer::Run(const uint32_t* words, size_t count, std::vector<uint32_t>* output, const ValidatorOptions& options,
                    bool skip_validation) const {
  return run_and_report(*impl_, {words, count}, *output, [&] {
    return RunSettings{.validate_input = !skip_validation, .validator_options = options.options};
  });
}

bool Optimizer::Run(const uint32_t* words, size_t count, std::vector<uint32_t>* output,
                    spv_optimizer_options_t* options) const {
  return run_and_report(*impl_, {words, count}, *output, [&] { return hone::compat::settings_in(options); });
}

}  // namespace spvtools
