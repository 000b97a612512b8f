// The C API, on top of the C++ one.
#include <cstring>
#include <deque>
#include <new>
#include <utility>

#include "hone/hone.h"
#include "hone/hone_c.h"
#include "hone/pipeline.h"
#include "hone/specialize.h"
#include "hone/specialize_c.h"

struct hone_options {
  hone::Options options{.preset = hone::Preset::None};
  std::string refusal{};
};

struct hone_context {
  hone::Context context;
};

/// A result, and the plain structs that point into it.
struct hone_result {
  explicit hone_result(hone::Result&& finished) : result(std::move(finished)) {
    for (const hone::ConstantTable& table : result.constant_tables) {
      constant_tables.push_back({table.name.c_str(), table.offset, table.size, table.stride});
    }
    for (const hone::InterfaceEntry& entry : result.interface_map) interface_map.push_back(view_of(entry));
    for (const auto& [name, count] : result.statistics) statistics.push_back({name.c_str(), count});
  }
  hone_result(const hone_result&) = delete;
  hone_result& operator=(const hone_result&) = delete;

  hone::Result result;
  std::vector<hone_constant_table> constant_tables;
  std::vector<hone_interface_entry> interface_map;
  std::vector<hone_statistic> statistics;

 private:
  using Kind = hone::InterfaceEntry::Kind;
  static_assert(static_cast<int>(Kind::Resource) == HONE_INTERFACE_RESOURCE &&
                static_cast<int>(Kind::Image) == HONE_INTERFACE_IMAGE &&
                static_cast<int>(Kind::Sampler) == HONE_INTERFACE_SAMPLER &&
                static_cast<int>(Kind::Input) == HONE_INTERFACE_INPUT &&
                static_cast<int>(Kind::Output) == HONE_INTERFACE_OUTPUT &&
                static_cast<int>(Kind::Data) == HONE_INTERFACE_DATA);

  const hone_interface_place* view_of(const hone::InterfacePlace& place) {
    places_.push_back({.name = place.name.c_str(),
                       .set = place.set.value_or(HONE_ABSENT),
                       .binding = place.binding.value_or(HONE_ABSENT),
                       .location = place.location.value_or(HONE_ABSENT),
                       .component = place.component.value_or(HONE_ABSENT),
                       .built_in = place.built_in.value_or(HONE_ABSENT)});
    return &places_.back();
  }

  hone_interface_entry view_of(const hone::InterfaceEntry& entry) {
    return {.conversion = entry.conversion.c_str(),
            .entry_point = entry.entry_point.c_str(),
            .from = view_of(entry.from),
            .to = view_of(entry.to),
            .path = entry.path.data(),
            .path_length = entry.path.size(),
            .strides = entry.strides.data(),
            .stride_count = entry.strides.size(),
            .kind = static_cast<uint32_t>(entry.kind),
            .first = entry.first,
            .count = entry.count};
  }

  std::deque<hone_interface_place> places_;  // which keeps their addresses as it grows
};

namespace {

constexpr const char* out_of_memory_text = "out of memory";

template <class Item>
const Item* whole_array(const std::vector<Item>* items, size_t* count) {
  if (count) *count = items ? items->size() : 0;
  return items ? items->data() : nullptr;
}

template <class Item>
const Item* item_or_null(const std::vector<Item>& items, size_t index) {
  return index < items.size() ? &items[index] : nullptr;
}

}  // namespace

const char* hone_version() { return HONE_VERSION; }

hone_options* hone_options_create() { return new (std::nothrow) hone_options; }
void hone_options_destroy(hone_options* options) { delete options; }

const char* hone_options_add_flag(hone_options* options, const char* flag) {
  if (!options) return out_of_memory_text;
  try {
    hone::Options changed = options->options;
    if (std::optional<std::string> refusal = hone::add_flag(changed, flag ? flag : "")) {
      options->refusal = std::move(*refusal);
      return options->refusal.c_str();
    }
    options->options = std::move(changed);
    return nullptr;
  } catch (...) {
    return out_of_memory_text;
  }
}

hone_context* hone_context_create() { return new (std::nothrow) hone_context; }
void hone_context_destroy(hone_context* context) { delete context; }

hone_result* hone_optimize(hone_context* context, const uint32_t* words, size_t word_count,
                           const hone_options* options) {
  try {
    hone::Context own_context;
    const hone::Options defaults;
    const std::span<const uint32_t> module(words, words ? word_count : 0);
    return new hone_result(
        (context ? context->context : own_context).optimize(module, options ? options->options : defaults));
  } catch (...) {
    return nullptr;
  }
}

int hone_optimize_pipeline(const uint32_t* const* modules, const size_t* word_counts, size_t count,
                           const hone_options* options, uint32_t flags, hone_result** results) {
  for (size_t i = 0; i < count; ++i) results[i] = nullptr;
  try {
    std::vector<std::span<const uint32_t>> stages;
    for (size_t i = 0; i < count; ++i) stages.emplace_back(modules[i], modules[i] ? word_counts[i] : 0);
    hone::PipelineResult all = hone::optimize_pipeline(
        stages, {options ? options->options : hone::Options(), (flags & HONE_PIPELINE_PACK_LOCATIONS) != 0});
    if (all.faulty_module) all.error.insert(0, "module " + std::to_string(*all.faulty_module) + ": ");
    all.stages.resize(count);
    for (size_t i = 0; i < count; ++i) {
      all.stages[i].error = all.error;
      results[i] = new hone_result(std::move(all.stages[i]));
    }
    return all.ok() ? 1 : 0;
  } catch (...) {
    for (size_t i = 0; i < count; ++i) delete std::exchange(results[i], nullptr);
    return 0;
  }
}

void hone_result_destroy(hone_result* result) { delete result; }

const char* hone_result_error(const hone_result* result) {
  if (!result) return out_of_memory_text;
  return result->result.ok() ? nullptr : result->result.error.c_str();
}

const uint32_t* hone_result_words(const hone_result* result, size_t* count) {
  return whole_array(result ? &result->result.words : nullptr, count);
}

const uint8_t* hone_result_constant_data(const hone_result* result, size_t* count) {
  return whole_array(result ? &result->result.constant_data : nullptr, count);
}

const uint32_t* hone_result_live_locations(const hone_result* result, size_t* count) {
  return whole_array(result ? &result->result.live_inputs.locations : nullptr, count);
}

const uint32_t* hone_result_live_built_ins(const hone_result* result, size_t* count) {
  return whole_array(result ? &result->result.live_inputs.built_ins : nullptr, count);
}

const char* hone_result_warning(const hone_result* result, size_t index) {
  const std::string* const warning = result ? item_or_null(result->result.warnings, index) : nullptr;
  return warning ? warning->c_str() : nullptr;
}

const hone_constant_table* hone_result_constant_table(const hone_result* result, size_t index) {
  return result ? item_or_null(result->constant_tables, index) : nullptr;
}

const hone_interface_entry* hone_result_interface_entry(const hone_result* result, size_t index) {
  return result ? item_or_null(result->interface_map, index) : nullptr;
}

const hone_statistic* hone_result_statistic(const hone_result* result, size_t index) {
  return result ? item_or_null(result->statistics, index) : nullptr;
}

struct hone_prepared {
  explicit hone_prepared(hone::PreparedModule prepared)
      : module(std::move(prepared)), preparation(hone::Result(module.preparation())) {}

  hone::PreparedModule module;
  hone_result preparation;
};

hone_prepared* hone_prepare(const uint32_t* words, size_t word_count, const hone_options* options) {
  try {
    const std::span<const uint32_t> module(words, words ? word_count : 0);
    return new hone_prepared(hone::PreparedModule(module, options ? options->options : hone::Options{}));
  } catch (...) {
    return nullptr;
  }
}

void hone_prepared_destroy(hone_prepared* prepared) { delete prepared; }

const hone_result* hone_prepared_result(const hone_prepared* prepared) {
  return prepared ? &prepared->preparation : nullptr;
}

hone_result* hone_specialize(const hone_prepared* prepared, const hone_specialization_info* values, uint32_t unset) {
  static_assert(sizeof *values == sizeof(hone::SpecializationInfo) &&
                sizeof *values->entries == sizeof(hone::SpecializationEntry));
  if (!prepared) return nullptr;
  try {
    // As bytes, since the struct may be of Vulkan's type.
    hone::SpecializationInfo info;
    if (values) std::memcpy(static_cast<void*>(&info), values, sizeof info);
    const auto others = unset == HONE_UNSET_STAY ? hone::Unset::Stay : hone::Unset::TakeDefaults;
    return new hone_result(prepared->module.specialize(info, others));
  } catch (...) {
    return nullptr;
  }
}
