// The inputs of one run. They depend on the seed and the original module, and on nothing else.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "check/address.h"
#include "check/load/module.h"
#include "check/run/page_table.h"
#include "check/value.h"

namespace hone::check {

/// The numbers that a module mentions. Inputs at and beside them take the branches that test for them.
struct Landmarks {
  explicit Landmarks(const Module& module);

  std::vector<uint64_t> integers;
  std::vector<double> floats;
};

/// Bytes that are the same in every run, by the address of the first.
using FixedMemory = std::map<Address, std::vector<uint8_t>>;

class Inputs {
 public:
  Inputs(uint64_t seed, const Landmarks& landmarks, const Regions& regions);

  [[nodiscard]] uint64_t seed() const { return seed_; }
  /// An arbitrary number that stays the same throughout the run.
  template <class... Keys>
  [[nodiscard]] uint64_t choice(Keys... keys) const {
    return hash(salt_, keys...);
  }
  /// An input of this type. `key` says which.
  [[nodiscard]] uint64_t value(uint64_t key, Scalar scalar, Purpose purpose) const;

  /// What external memory holds at the start. The first access to a byte decides it, according to the type that is
  /// read or written there. The original runs first, so it finds data of the types that it expects, whatever the
  /// declarations say and however they overlap.
  uint64_t initial_memory(Address address, Scalar scalar);
  /// Decides these bytes ahead of any access.
  void fix(const FixedMemory& memory);

  /// The first answer given for `key`: lets the original decide something for both modules.
  bool agree(uint64_t key, bool answer) { return agreed_.try_emplace(key, answer).first->second; }

 private:
  struct Page {
    Address start = 0;
    uint64_t decided = 0;  // a bit for each byte
    std::array<uint8_t, page_size> bytes{};
  };

  [[nodiscard]] uint64_t integer(uint64_t draw, unsigned width, Purpose purpose) const;
  [[nodiscard]] double real(uint64_t draw, Scalar format, Purpose purpose) const;

  uint64_t seed_;
  uint64_t salt_;
  const Landmarks& landmarks_;
  const Regions& regions_;
  PageTable<Page> memory_;
  std::map<uint64_t, bool> agreed_;
};

}  // namespace hone::check
