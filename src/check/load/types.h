// Types: how many cells a value takes in registers, and where those lie in memory.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "check/load/module.h"
#include "check/value.h"

namespace hone::check {

/// A larger object can lie in memory, but cannot be loaded whole.
inline constexpr uint32_t max_value_cells = 1 << 16;

struct Type;

struct Member {
  const Type* type;
  uint64_t offset;
  uint32_t first_cell;
};

/// A cell's place in memory.
struct Leaf {
  uint64_t offset;
  Scalar scalar;
};

struct Type {
  Op op = Op::TypeVoid;
  Id id = 0;
  Scalar scalar = Scalar::None;  ///< Of every cell, unless there is a struct in the type.
  uint32_t cells = 0;            ///< Stops just above `max_value_cells`.
  uint32_t depth = 0;
  uint64_t parts = 1;  ///< That a walk over it visits, itself included.
  uint64_t size = 0;
  uint64_t alignment = 1;

  const Type* element = nullptr;  ///< Also a pointer's pointee and a sampled image's image.
  uint64_t length = 0;            ///< 0 for a runtime array.
  uint64_t stride = 0;            ///< Between elements. For a pointer, its ArrayStride if it has one.
  std::span<const Member> members{};

  StorageClass storage = StorageClass::Function;  ///< Of a pointer.
  uint32_t rows = 0;                              ///< Of a cooperative matrix, whose `length` is one lane's share.
  uint32_t columns = 0;
  Dim dim = Dim::Dim2D;  ///< Of an image.
  bool arrayed = false;
  bool is_storage_image = false;

  [[nodiscard]] bool is_pointer() const { return op == Op::TypePointer || op == Op::TypeUntypedPointerKHR; }
  [[nodiscard]] bool is_array() const { return op == Op::TypeArray || op == Op::TypeRuntimeArray; }
  [[nodiscard]] bool has_elements() const { return stride != 0 && !is_pointer(); }

  /// One for each cell. Throws CannotRun if there are too many.
  [[nodiscard]] std::span<const Leaf> leaves() const {
    if (cells == 0) return {};
    if (leaf_cache->empty()) list_leaves();
    return *leaf_cache;
  }

  void list_leaves() const;
  std::vector<Leaf>* leaf_cache = nullptr;
};

inline constexpr Type void_type;

/// These throw CannotRun for an unusual width.
Scalar integer_scalar(Word width);
Scalar float_scalar(const Statement& type);

class Types {
 public:
  /// Gives the value of an integer constant that has been declared.
  using ConstantReader = std::function<uint64_t(Id)>;

  explicit Types(const Module& module);

  void declare(Id id, const ConstantReader& constant);
  /// Void for anything but a declared type.
  [[nodiscard]] const Type& operator[](Id id) const { return id < by_id_.size() ? *by_id_[id] : void_type; }

 private:
  [[nodiscard]] Type build(Id id, const ConstantReader& constant);
  [[nodiscard]] Type build_array(Id id, uint64_t length) const;
  [[nodiscard]] Type build_struct(Id id);
  Type& keep(const Type& type);
  const Type* with_matrix_layout(const Type& type, uint64_t stride, bool row_major);

  const Module& module_;
  std::deque<Type> storage_;
  std::deque<std::vector<Member>> member_lists_;
  std::deque<std::vector<Leaf>> leaf_caches_;
  std::vector<const Type*> by_id_;
  uint64_t walkable_parts_ = 0;
  std::vector<Type*> pointers_;  // by id; made up front, as a struct may name one before its declaration
};

}  // namespace hone::check
