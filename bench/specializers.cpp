#include "bench/specializers.h"

#include <bit>
#include <sstream>

#include "bench/stopwatch.h"
#include "cli/common/messages.h"
#include "hone/specialize.h"

namespace hone::bench {
namespace {

using Kind = SpecializationConstant::Kind;

struct Setting {
  SpecializationConstant constant;
  std::string text;  // empty for the default
};

/// By id. They come from the module as it was given, since optimizing can remove the constant that has an id's name.
std::map<uint32_t, Setting> settings_for(std::span<const uint32_t> words, const Assignments& assignments) {
  const PreparedModule module(words, {.preset = Preset::None});
  std::map<uint32_t, Setting> settings;
  for (const SpecializationConstant& constant : module.constants()) {
    auto given = assignments.find(constant.name);
    if (given == assignments.end()) given = assignments.find(std::to_string(constant.id));
    settings.try_emplace(constant.id, Setting{constant, {}});
    if (given != assignments.end()) settings[constant.id].text = given->second;
  }
  return settings;
}

template <class Number>
Number number_in(const Setting& setting) {
  std::istringstream text(setting.text);
  Number number{};
  if (setting.constant.kind == Kind::Boolean) text >> std::boolalpha;
  if (!(text >> number) || text.peek() != EOF)
    throw cli::Failure(cli::in_quotes(setting.text) + " is no value for constant " +
                       std::to_string(setting.constant.id));
  return number;
}

uint64_t bits_of(const Setting& setting) {
  if (setting.text.empty()) return setting.constant.default_bits;
  if (setting.constant.kind == Kind::Boolean) return number_in<bool>(setting) ? 1 : 0;
  if (setting.constant.kind == Kind::Unsigned) return number_in<uint64_t>(setting);
  if (setting.constant.kind == Kind::Signed) return static_cast<uint64_t>(number_in<int64_t>(setting));
  if (setting.constant.size == sizeof(float)) return std::bit_cast<uint32_t>(number_in<float>(setting));
  if (setting.constant.size == sizeof(double)) return std::bit_cast<uint64_t>(number_in<double>(setting));
  throw cli::Failure("the benchmark cannot set floats of fewer than 32 bits");
}

/// What an engine would hold for one shader.
class Shader {
 public:
  Shader(std::span<const uint32_t> words, const Assignments& assignments) : module_(words) {
    for (const auto& [id, setting] : settings_for(words, assignments)) {
      const size_t padding = std::endian::native == std::endian::big ? sizeof(uint64_t) - setting.constant.size : 0;
      entries_.push_back({id, static_cast<uint32_t>(data_.size() * sizeof(uint64_t) + padding), setting.constant.size});
      data_.push_back(bits_of(setting));
    }
  }

  Result specialize() const {
    const auto count = static_cast<uint32_t>(entries_.size());
    return module_.specialize({count, entries_.data(), data_.size() * sizeof(uint64_t), data_.data()});
  }

 private:
  PreparedModule module_;
  std::vector<SpecializationEntry> entries_;
  std::vector<uint64_t> data_;
};

}  // namespace

Assignments parse_assignments(const std::string& text) {
  Assignments assignments;
  std::istringstream pairs(text);
  for (std::string pair; pairs >> pair;) {
    const size_t equals = pair.rfind('=');
    if (equals == 0 || equals >= pair.size() - 1)
      throw cli::Failure("--specialize takes ID=VALUE or NAME=VALUE, not " + cli::in_quotes(pair));
    assignments[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return assignments;
}

Contender specializing_hone(const Assignments& assignments) {
  auto specialize = [assignments, shaders = std::map<const uint32_t*, Shader>(),
                     result = Result()](std::span<const uint32_t> words) mutable {
    const Shader& shader = shaders.try_emplace(words.data(), words, assignments).first->second;
    result = {};
    const Stopwatch stopwatch;
    result = shader.specialize();
    return Attempt{stopwatch.elapsed(), result.words, result.error, {}};
  };
  return {"hone", specialize};
}

Contender specializing_spirv_opt(const Assignments& assignments) {
  auto specialize = [assignments, optimizer = Contender()](std::span<const uint32_t> words) mutable {
    std::string defaults;
    for (const auto& [id, setting] : settings_for(words, assignments)) {
      if (!setting.text.empty()) defaults += std::to_string(id) + ":" + setting.text + " ";
    }
    // Folding makes spirv-opt both faster and better than freezing alone does.
    std::vector<std::string> flags = {"--freeze-spec-const", "--fold-spec-const-op-composite", "-O"};
    if (!defaults.empty()) flags.insert(flags.begin(), "--set-spec-const-default-value=" + defaults);
    optimizer = spirv_opt(flags);
    return optimizer.optimize(words);
  };
  return {spirv_opt({}).name, specialize};
}

}  // namespace hone::bench
