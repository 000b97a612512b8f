// From the flags of the command line to `Options`.
#include "api/flags.h"

#include <algorithm>
#include <utility>

#include "pipeline/plan.h"
#include "support/parse_number.h"

namespace hone {
namespace {

/// A word such as "--name=value", taken apart.
struct FlagWord {
  explicit FlagWord(std::string_view word) : whole(word), flag(word.substr(0, word.find('='))) {
    if (flag.size() < word.size()) value = word.substr(flag.size() + 1);
  }

  /// What the tables of transformations and conversions call it.
  std::string_view name() const { return flag.starts_with("--") ? flag.substr(2) : std::string_view(); }

  [[noreturn]] void refuse(std::string_view why) const { throw InputError(std::string(flag).append(" ").append(why)); }

  [[noreturn]] void refuse_value(std::string_view expectation, std::string_view given) const {
    refuse(std::string(expectation).append(", not '").append(given).append("'"));
  }

  void require_no_value() const {
    if (value) refuse("takes no value");
  }

  std::string_view required_value() const {
    if (!value) refuse("needs a value");
    return *value;
  }

  uint32_t number(std::string_view text) const {
    const std::optional<uint32_t> parsed = parse_number(text);
    if (!parsed) refuse_value("needs a number that fits 32 bits", text);
    return *parsed;
  }

  std::string_view whole;
  std::string_view flag;
  std::optional<std::string_view> value;
};

template <class Table, class Key>
auto* row_with(const Table& table, Key key, std::string_view wanted) {
  const auto row = std::ranges::find(table, wanted, key);
  return row == std::end(table) ? nullptr : &*row;
}

bool names_transformation(std::string_view name) {
  return row_with(transformation_table, &TransformationRow::name, name) != nullptr;
}

bool add_option(Options& options, const FlagWord& word) {
  if (word.whole == "-O" || word.whole == "--O") {
    // With both, spirv-opt removes unused members and unrolls no more than for size. That is what -Os does here.
    if (options.preset != Preset::Size) options.preset = Preset::Performance;
    // But whoever asks for -O may need every call inlined.
    options.transformations.emplace_back(transformation_table[size_t(Transformation::Inline)].name);
  } else if (word.whole == "-Os" || word.whole == "--Os") {
    options.preset = Preset::Size;
  } else if (word.flag == "--max-id-bound") {
    constexpr uint32_t guaranteed_by_spirv = 0x3FFFFF;
    const uint32_t bound = word.number(word.required_value());
    if (bound < guaranteed_by_spirv) word.refuse("must be at least 0x3FFFFF");
    options.max_id_bound = bound;
  } else if (const auto* row = row_with(option_switches, &SwitchFlag<Options>::flag, word.flag)) {
    word.require_no_value();
    options.*row->member = true;
  } else {
    return false;
  }
  return true;
}

DescriptorSlot slot_in(const FlagWord& word, std::string_view value) {
  const size_t colon = value.find(':');
  if (colon == std::string_view::npos) word.refuse_value("takes no value but SET:BINDING", value);
  return {word.number(value.substr(0, colon)), word.number(value.substr(colon + 1))};
}

/// Such as "0.9" or "1e-3". The C library's parser would follow the locale of the program that embeds hone.
bool looks_like_ratio(std::string_view text) {
  return text.find_first_not_of("0123456789.eE+-") == std::string_view::npos &&
         text.find_first_of("0123456789") != std::string_view::npos;
}

[[noreturn]] void refuse_transformation_value(const FlagWord& word) {
  const std::string prefix = std::string(word.name()) + "=";
  std::string choices;
  for (const TransformationRow& row : transformation_table) {
    if (!row.name.starts_with(prefix)) continue;
    choices.append(choices.empty() ? " but '" : " or '").append(row.name.substr(prefix.size())).append("'");
  }
  word.refuse("takes no value" + choices);
}

void take_transformation_value(Options& options, const FlagWord& word, std::string_view value) {
  // spirv-opt's callers pass limits to the last two. hone chooses its own, so they only have to be well formed.
  if (word.flag == "--large-constants") {
    options.constant_buffer = slot_in(word, value);
  } else if (word.flag == "--scalar-replacement") {
    word.number(value);
  } else if (word.flag == "--reduce-load-size") {
    if (!looks_like_ratio(value)) word.refuse_value("needs a number", value);
  } else {
    refuse_transformation_value(word);
  }
}

bool add_transformation(Options& options, const FlagWord& word) {
  if (!names_transformation(word.name())) return false;
  // A name can include a value, as in loop-unroll=auto.
  const bool is_whole_name = names_transformation(word.whole.substr(2));
  if (!is_whole_name) take_transformation_value(options, word, word.required_value());
  options.transformations.emplace_back(is_whole_name ? word.whole.substr(2) : word.name());
  return true;
}

bool add_conversion(Options& options, const FlagWord& word) {
  if (!row_with(conversion_table(), &Conversion::name, word.name())) return false;
  plan_conversion(word.whole.substr(2));
  options.conversions.emplace_back(word.whole.substr(2));
  return true;
}

bool add_pass(Options& options, const FlagWord& word) {
  return add_transformation(options, word) || add_conversion(options, word);
}

bool add_mapped(Options& options, const FlagWord& word) {
  const MappedFlag* const row = row_with(mapped_flags, &MappedFlag::flag, word.flag);
  if (!row) return false;
  if (row->value.empty()) {
    word.require_no_value();
  } else if (word.number(word.required_value()) == 0) {
    word.refuse("needs a number above 0");
  }
  return row->stands_for.empty() || add_pass(options, FlagWord(row->stands_for));
}

}  // namespace

std::optional<std::string> add_flag(Options& options, std::string_view flag) {
  try {
    const FlagWord word(flag);
    if (add_option(options, word) || add_pass(options, word) || add_mapped(options, word)) return std::nullopt;
    return unknown_flag(flag, flag_names());
  } catch (const InputError& error) {
    return error.what();
  }
}

std::vector<std::string> flag_names() {
  std::vector<std::string> names = {"-O", "-Os", "--max-id-bound"};
  for (const SwitchFlag<Options>& row : option_switches) names.emplace_back(row.flag);
  for (const TransformationRow& row : transformation_table) {
    if (row.name.find('=') == std::string_view::npos) names.push_back(std::string("--").append(row.name));
  }
  for (const Conversion& row : conversion_table()) names.push_back(std::string("--").append(row.name));
  for (const MappedFlag& row : mapped_flags) names.emplace_back(row.flag);
  return names;
}

Options with_preset_spelled_out(Options options) {
  const Options preset{.preset = std::exchange(options.preset, Preset::None)};
  const Plan plan(preset);
  for (const TransformationRow& row : transformation_table) {
    if (plan.permitted.has(row.transformation)) options.transformations.emplace_back(row.name);
  }
  for (const PlannedConversion& planned : plan.conversions) options.conversions.emplace_back(planned.conversion->name);
  return options;
}

bool flag_needs_value(std::string_view flag) {
  if (const Conversion* row = row_with(conversion_table(), &Conversion::name, FlagWord(flag).name())) {
    return !row->value.empty() && !row->value.starts_with('[');
  }
  const MappedFlag* const row = row_with(mapped_flags, &MappedFlag::flag, flag);
  return row ? !row->value.empty() : flag == "--max-id-bound";
}

}  // namespace hone
