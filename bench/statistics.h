// Whether two series of timings differ by more than their noise.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hone::bench {

/// A value with its 95% confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// The 97.5th percentile of Student's t distribution, for one degree of freedom or more.
double student_t_975(size_t degrees_of_freedom);

/// Drops the first round, which warms up, and adds up the others in twos. Each contender goes first once in every such
/// sample, so that the advantage of finding the input in the cache cancels.
std::vector<double> balanced_samples(std::span<const double> rounds);

/// The rounds that give the two samples without which there is no interval.
inline constexpr size_t min_comparison_rounds = 5;

/// How much longer `after` takes than `before`, as a fraction: -0.1 is a tenth less time.
/// The two are paired, so that a change in the machine's speed cancels. Needs two or more pairs of positive times.
Estimate relative_change(std::span<const double> before, std::span<const double> after);

}  // namespace hone::bench
