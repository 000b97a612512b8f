#include "pipeline/plan.h"

#include "passes/debug/conversions.h"
#include "passes/descriptors/conversions.h"
#include "passes/features/conversions.h"
#include "passes/interface/conversions.h"
#include "passes/legalize/conversions.h"
#include "passes/module/conversions.h"
#include "pipeline/legalization.h"

namespace hone {
namespace {

template <size_t... Sizes>
constexpr auto concatenate(const Conversion (&... tables)[Sizes]) {
  std::array<Conversion, (Sizes + ...)> all{};
  auto end = all.begin();
  ((end = std::copy_n(tables, Sizes, end)), ...);
  return all;
}

constexpr auto all_conversions = concatenate(module_conversions, debug_conversions, legalize_conversions,
                                             descriptor_conversions, interface_conversions, feature_conversions);

Transformations permitted_by(Preset preset) {
  using enum Transformation;
  Transformations permitted;
  if (preset == Preset::None) return permitted;
  for (const TransformationRow& row : transformation_table) {
    if (row.in_performance_preset) permitted.add(row.transformation);
  }
  if (preset == Preset::Performance) return permitted;
  return (permitted - Transformations{Inline, UnrollAll, DemoteLoopPhis}) |
         Transformations{InlineSmaller, UnrollSmaller, PropagateArguments, PureCalls, MergeFunctions};
}

Transformation transformation_named(const std::string& name) {
  const auto row = std::ranges::find(transformation_table, name, &TransformationRow::name);
  if (row == transformation_table.end()) throw InputError("there is no transformation named '" + name + "'");
  return row->transformation;
}

}  // namespace

std::span<const Conversion> conversion_table() { return all_conversions; }

PlannedConversion plan_conversion(std::string_view request) {
  const size_t equals = std::min(request.find('='), request.size());
  const std::string name(request.substr(0, equals));
  const auto row = std::ranges::find(all_conversions, name, &Conversion::name);
  if (row == all_conversions.end()) throw InputError("there is no conversion named '" + name + "'");

  if (equals == request.size()) {
    if (row->value.empty() || row->value.starts_with('[')) return {&*row, {}};
    throw InputError("--" + name + " needs a value of the form " + std::string(row->value));
  }
  if (row->value.empty()) throw InputError("--" + name + " takes no value");
  const std::string_view value = request.substr(equals + 1);
  if (row->check_value) row->check_value(value);
  return {&*row, value};
}

Plan::Plan(const Options& options) : permitted(permitted_by(options.preset)) {
  using enum Transformation;
  for (const std::string& name : options.transformations) permitted.add(transformation_named(name));
  if (options.fuse_multiply_add) permitted.add(Algebraic);
  if (options.constant_buffer) permitted.add(LargeConstants);

  if (options.preset == Preset::Size)
    conversions = {plan_conversion("eliminate-dead-members"), plan_conversion("unify-const")};
  for (const std::string& request : options.conversions) conversions.push_back(plan_conversion(request));
  // Simplifying looks only into functions, and what follows from a frozen constant lies outside them.
  if (permitted.has(Simplify) && std::ranges::count(options.conversions, "freeze-spec-const") != 0)
    conversions.push_back(plan_conversion("fold-spec-const-op-composite"));
  if (std::ranges::any_of(conversions, [](const auto& planned) { return planned.conversion->run == specialize; }))
    conversions.insert(conversions.end(), {plan_conversion("fold-spec-const-op-composite"), {&array_length_check, {}}});
  for (const PlannedConversion& planned : conversions) permitted = permitted | planned.conversion->needs;
  // Inlining for size takes in the calls that are not legal.
  const Transformations replaced = permitted.has(InlineSmaller) ? Transformations{Inline} : Transformations{};
  if (permitted.has(Legalize)) permitted = permitted | (legalization_needs - replaced);
  if (permitted.has(Inline)) permitted = permitted - Transformations{InlineSmaller};
}

}  // namespace hone
