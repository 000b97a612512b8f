// A module made ready to run, under one setting of its specialization constants.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "check/address.h"
#include "check/load/code.h"
#include "check/load/module.h"
#include "check/load/types.h"
#include "check/run/alu.h"

namespace hone::check {

/// Bits by SpecId. The other constants keep their defaults.
using Specialization = std::map<Word, uint64_t>;

/// Something of which each lane has its own copy.
struct PrivateObject {
  uint64_t start;  ///< Within one lane's share of private memory.
  uint64_t size;
};

struct Variable {
  Id id = 0;
  StorageClass storage = StorageClass::Private;
  const Type* type = &void_type;
  Id initializer = 0;
};

class Program {
 public:
  /// Evaluates the types and constants. Like the members below, it throws CannotRun.
  Program(const Module& module, const Specialization& specialization, Regions& regions);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  [[nodiscard]] const Module& module() const { return module_; }
  [[nodiscard]] const Types& types() const { return types_; }
  [[nodiscard]] Regions& regions() const { return regions_; }

  /// Translates the function on first use.
  const Function& function(Id id);
  /// A function that has been translated.
  [[nodiscard]] const Function& translated(Id id) const { return *functions_.at(id); }

  /// The registers of a constant, a variable or a result.
  [[nodiscard]] const Operand& value(Id id) const { return values_[id < values_.size() ? id : 0]; }
  [[nodiscard]] Variable variable(Id id) const;
  /// Variables whose address is part of a constant or an initializer.
  [[nodiscard]] std::span<const Id> variables_in_constants() const { return variables_in_constants_; }

  /// The first registers, which hold the constants and the addresses of global variables.
  [[nodiscard]] std::span<const Cell> constants() const { return constants_.registers; }
  [[nodiscard]] Cell constant(Id id, uint32_t component = 0) const;
  [[nodiscard]] uint32_t register_count() const { return register_count_; }
  [[nodiscard]] std::span<const PrivateObject> private_objects() const { return private_objects_; }
  [[nodiscard]] uint64_t private_size() const { return private_size_; }

  /// Gives `id` the registers from `slot` on.
  Operand& define(Id id, const Type& type, uint32_t slot);
  uint32_t allocate_registers(uint32_t count);
  Address allocate_private(uint64_t size);
  Address allocate_scratch();

 private:
  void declare_constant(Id id, const Specialization& specialization);
  void declare_variable(Id id);
  [[nodiscard]] Address place(const Variable& variable);
  std::span<Cell> define_constant(Id id);

  const Module& module_;
  Regions& regions_;
  Types types_;
  Alu constants_;  // of one lane
  std::vector<Operand> values_;
  std::map<Id, std::unique_ptr<Function>> functions_;
  std::vector<Id> variables_in_constants_;
  std::vector<Id> shared_outputs_;  // sorted: the interfaces of stages whose invocations write the same outputs
  std::vector<PrivateObject> private_objects_;
  uint64_t private_size_ = 0;
  uint64_t scratch_count_ = 0;
  uint32_t register_count_ = 1;
  Address workgroup_blocks_ = 0;
};

/// The bits of an OpConstant or of a specialization constant's default.
uint64_t literal_bits(const Statement& constant);

}  // namespace hone::check
