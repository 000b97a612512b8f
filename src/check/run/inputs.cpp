#include "check/run/inputs.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "check/load/program.h"
#include "check/run/float_format.h"

namespace hone::check {
namespace {

enum class Integers : uint8_t {
  Binary,    // 0 or 1: a valid index into nearly anything
  Small,     // 0 to 3
  Positive,  // 1 to 4: a valid divisor or count
  Medium,    // 1 to 96
  Packed,    // two small halves, as where a flag and a count share a word
  Mixed,     // small numbers of both signs, and landmarks
  Wild,      // edge values and arbitrary bits as well
};

enum class Floats : uint8_t {
  Unit,      // 0 to 1
  Positive,  // 0 to 2.5: a valid ratio, radius or exponent, on either side of 1
  Signed,    // -2 to 2
  Wide,      // several orders of magnitude
  Round,     // halves and landmarks, so that values are often equal
  Edges,     // zeros, denormals, extremes, infinities and NaN as well
};

// A seed picks one range from each list. Their lengths have no common factor, so all combinations come up.
constexpr std::array parameter_integers = {Integers::Binary, Integers::Positive, Integers::Mixed,    Integers::Medium,
                                           Integers::Small,  Integers::Wild,     Integers::Positive, Integers::Medium};
constexpr std::array data_integers = {Integers::Wild,   Integers::Small,  Integers::Wild,   Integers::Binary,
                                      Integers::Mixed,  Integers::Packed, Integers::Medium, Integers::Wild,
                                      Integers::Binary, Integers::Packed, Integers::Mixed,  Integers::Wild,
                                      Integers::Small};
constexpr std::array parameter_floats = {Floats::Wide,   Floats::Unit,     Floats::Positive, Floats::Signed,
                                         Floats::Round,  Floats::Positive, Floats::Unit,     Floats::Positive,
                                         Floats::Signed, Floats::Round,    Floats::Positive};
constexpr std::array data_floats = {Floats::Unit,   Floats::Signed, Floats::Unit,   Floats::Round, Floats::Edges,
                                    Floats::Signed, Floats::Wide,   Floats::Signed, Floats::Edges};

template <class List>
auto pick(const List& list, uint64_t draw) {
  return list[draw % list.size()];
}

uint64_t edge_integer(uint64_t draw, unsigned width) {
  const uint64_t power = uint64_t{1} << (draw >> 8) % width;
  const std::array<uint64_t, 10> edges = {0,     1,         ~uint64_t{0}, sign_bit(width), sign_bit(width) - 1,
                                          power, power - 1, 0 - power,    width,           width - 1};
  return pick(edges, draw);
}

double edge_float(uint64_t draw, Scalar format) {
  const std::array<double, 10> edges = {0,
                                        0,
                                        1,
                                        std::numeric_limits<double>::infinity(),
                                        std::numeric_limits<double>::quiet_NaN(),
                                        largest_finite(format),
                                        smallest_normal(format),
                                        smallest_normal(format) / 4,
                                        std::ldexp(1.0, mantissa_bits(format) + 1),
                                        1 + unit_in_last_place(1, format)};
  return (draw >> 8) % 2 == 0 ? pick(edges, draw >> 9) : -pick(edges, draw >> 9);
}

template <class T>
void sort_unique(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

Landmarks::Landmarks(const Module& module) : integers{0, 1}, floats{0, 1} {
  for (Id id = 1; id < module.size(); ++id) {
    const Statement& s = module[id];
    const Statement& type = module[s.type];
    if (s.op == Op::Switch) {
      for (const Word& word : s.words) {
        if (!module.is_id(word)) integers.push_back(static_cast<uint64_t>(sign_extend(word, 32)));
      }
    } else if (s.op == Op::Constant && type.op == Op::TypeInt) {
      integers.push_back(literal_bits(s));
    } else if (s.op == Op::Constant && type.op == Op::TypeFloat && type.words.size() == 1) {
      const Scalar format = type[0] == 64 ? Scalar::F64 : type[0] == 32 ? Scalar::F32 : Scalar::F16;
      const double value = decode_float(literal_bits(s), format);
      if (std::isfinite(value)) floats.push_back(value);
    }
  }
  sort_unique(integers);
  sort_unique(floats);
}

Inputs::Inputs(uint64_t seed, const Landmarks& landmarks, const Regions& regions)
    : seed_(seed), salt_(hash(seed, 0)), landmarks_(landmarks), regions_(regions) {}

uint64_t Inputs::value(uint64_t key, Scalar scalar, Purpose purpose) const {
  const uint64_t draw = choice(key);
  if (is_float(scalar)) return encode_float(real(draw, scalar, purpose), scalar);
  if (is_integer(scalar)) return integer(draw, bit_width(scalar), purpose) & low_bits(bit_width(scalar));
  if (scalar == Scalar::Pointer) return (draw & low_bits(region_shift) & ~low_bits(24)) | uint64_t{1} << 40;
  return scalar == Scalar::Handle ? key : draw % 2;
}

uint64_t Inputs::integer(uint64_t draw, unsigned width, Purpose purpose) const {
  Integers range = purpose == Purpose::Parameter ? pick(parameter_integers, seed_) : pick(data_integers, seed_);
  // Narrow integers are mostly packed fields, and seldom indices.
  if (width < 32 && purpose == Purpose::Data && range != Integers::Small) range = Integers::Wild;
  const uint64_t way = draw % 8;
  const uint64_t rest = draw / 8;
  switch (range) {
    case Integers::Binary: return rest % 2;
    case Integers::Small: return rest % 4;
    case Integers::Positive: return 1 + rest % 4;
    case Integers::Medium: return 1 + rest % (way < 3 ? 8 : 96);
    case Integers::Packed: return (way % 4) << width / 2 | rest % 8;
    case Integers::Wild:
      if (way < 4) return hash(draw, 1);
      if (way < 6) return edge_integer(rest, width);
      [[fallthrough]];
    case Integers::Mixed: break;
  }
  if (way % 2 == 0) return way == 0 ? 0 - rest % 8 : rest % 12;
  const std::array<uint64_t, 4> offsets = {0, 0, 1, ~uint64_t{0}};
  return pick(landmarks_.integers, rest / 4) + pick(offsets, rest);
}

double Inputs::real(uint64_t draw, Scalar format, Purpose purpose) const {
  const Floats range = purpose == Purpose::Parameter ? pick(parameter_floats, seed_) : pick(data_floats, seed_);
  const uint64_t way = draw % 8;
  const uint64_t rest = draw / 8;
  const double unit = fraction(hash(draw, 1));
  switch (range) {
    case Floats::Unit: return unit;
    case Floats::Positive: return 2.5 * unit;
    case Floats::Wide: return std::ldexp(way < 2 ? -1 - unit : 1 + unit, static_cast<int>(rest % 11) - 5);
    case Floats::Round:
      if (way < 3) return pick(landmarks_.floats, rest);
      return way < 6 ? static_cast<double>(rest % 9) / 2 - 1 : unit;
    case Floats::Edges:
      if (way < 3) return edge_float(rest, format);
      if (way == 3) return pick(landmarks_.floats, rest);
      [[fallthrough]];
    case Floats::Signed: break;
  }
  return 4 * unit - 2;
}

void Inputs::fix(const FixedMemory& memory) {
  for (const auto& [start, bytes] : memory) {
    for (size_t i = 0; i < bytes.size(); ++i) {
      Page& page = memory_[start + i];
      const uint64_t index = (start + i) % page_size;
      page.bytes[index] = bytes[i];
      page.decided |= uint64_t{1} << index;
    }
  }
}

uint64_t Inputs::initial_memory(Address address, Scalar scalar) {
  if (scalar == Scalar::Handle) return address;
  const uint64_t fresh = value(address, scalar, regions_.purpose(address));
  uint64_t bits = 0;
  for (unsigned i = 0; i < byte_size(scalar); ++i) {
    Page& page = memory_[address + i];
    const uint64_t index = (address + i) % page_size;
    if ((page.decided >> index & 1) == 0) page.bytes[index] = static_cast<uint8_t>(fresh >> 8 * i);
    page.decided |= uint64_t{1} << index;
    bits |= uint64_t{page.bytes[index]} << 8 * i;
  }
  return bits;
}

}  // namespace hone::check
