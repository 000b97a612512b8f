#include "bench/statistics.h"

#include <cmath>
#include <iterator>
#include <numeric>

namespace hone::bench {

double student_t_975(size_t degrees_of_freedom) {
  constexpr double first[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622};
  if (degrees_of_freedom <= std::size(first)) return first[degrees_of_freedom - 1];

  // From here on, Fisher's expansion around the normal distribution is good to three decimals.
  constexpr double z = 1.959964;
  const auto power = [](int exponent) { return std::pow(z, exponent); };
  const auto n = static_cast<double>(degrees_of_freedom);
  return z + (power(3) + z) / (4 * n) + (5 * power(5) + 16 * power(3) + 3 * z) / (96 * n * n) +
         (3 * power(7) + 19 * power(5) + 17 * power(3) - 15 * z) / (384 * n * n * n);
}

std::vector<double> balanced_samples(std::span<const double> rounds) {
  std::vector<double> samples;
  for (size_t i = 1; i + 1 < rounds.size(); i += 2) samples.push_back(rounds[i] + rounds[i + 1]);
  return samples;
}

Estimate relative_change(std::span<const double> before, std::span<const double> after) {
  // Noise multiplies a time, so it is the logarithms of the ratios that lie evenly about their mean.
  std::vector<double> logs(before.size());
  for (size_t i = 0; i < logs.size(); ++i) logs[i] = std::log(after[i] / before[i]);

  const auto count = static_cast<double>(logs.size());
  const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / count;
  double squares = 0;
  for (const double log : logs) squares += (log - mean) * (log - mean);
  const double margin = student_t_975(logs.size() - 1) * std::sqrt(squares / (count - 1) / count);
  return {std::expm1(mean), std::expm1(mean - margin), std::expm1(mean + margin)};
}

}  // namespace hone::bench
