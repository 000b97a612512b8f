// The memory that all lanes see, and the detection of races in it.
//
// Lanes run in lockstep, which would hide a lost barrier and make a racy original look determined. So each location
// remembers who last read and wrote it, and an access that no barrier orders after those is reported.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "check/run/inputs.h"
#include "check/run/page_table.h"
#include "check/value.h"

namespace hone::check {

class SharedMemory {
 public:
  SharedMemory(Inputs& inputs, bool detects_races) : inputs_(&inputs), detects_races_(detects_races) {}

  /// These take no part in races.
  Cell peek(Address address, Scalar scalar);
  void poke(Address address, Scalar scalar, Cell cell);

  /// These return nothing, or false, for a race.
  std::optional<Cell> load(Lane lane, Address address, Scalar scalar);
  bool store(Lane lane, Address address, Scalar scalar, Cell cell);
  /// Atomics of the same `kind` commute, unless that is 0. Others leave the location unsettled if they contend.
  bool store_atomically(Lane lane, Address address, Scalar scalar, Cell cell, uint16_t kind);

  void synchronize_workgroup() { workgroup_barrier_ = ++clock_; }
  void synchronize_subgroup(unsigned subgroup) { subgroup_barriers_[subgroup] = ++clock_; }

  [[nodiscard]] size_t page_count() const { return pages_.pages().size(); }
  [[nodiscard]] bool is_full() const { return page_count() > max_pages; }

  struct Written {
    Address address;
    Scalar scalar;
  };
  /// The external locations that were stored to.
  [[nodiscard]] std::vector<Written> written() const;
  /// Whether all these bytes were stored to.
  bool is_stored(Address address, unsigned size);

 private:
  static constexpr size_t max_pages = size_t{1} << 17;

  /// The lanes that accessed a location with no barrier between them.
  struct Visit {
    uint32_t time = 0;
    Lane first = 0;
    Lane last = 0;
  };
  /// Kept for the first byte of each scalar.
  struct History {
    Visit write;
    Visit read;
    bool is_atomic = false;
    uint16_t atomic_kind = 0;
  };
  struct Page {
    Address start = 0;
    uint64_t filled = 0;  // a bit for each byte
    uint64_t dirty = 0;
    std::array<uint8_t, page_size> bytes{};
    std::array<State, page_size> states{};
    std::array<Scalar, page_size> stored{};  // the type of the last store that began here
    std::unique_ptr<std::array<History, page_size>> histories;
  };

  void fill(Address address, Scalar scalar);
  History& history(Address address);
  [[nodiscard]] bool is_ordered(const Visit& visit, Lane lane) const;
  void note(Visit& visit, Lane lane) const;

  Inputs* inputs_;
  bool detects_races_;
  PageTable<Page> pages_;
  uint32_t clock_ = 1;
  uint32_t workgroup_barrier_ = 1;
  std::array<uint32_t, max_lanes / subgroup_size> subgroup_barriers_{};
};

}  // namespace hone::check
