// Does numbered jobs on several threads, and hands their outcomes on in order.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

namespace hone::cli {

template <class Outcome>
class OrderedWork {
 public:
  /// `finish` is called by one thread at a time.
  OrderedWork(size_t count, std::function<void(Outcome&)> finish) : count_(count), finish_(std::move(finish)) {}

  /// Each thread gets a worker from `make_worker`, and calls it with the numbers of jobs. The first exception stops
  /// them all, and is thrown again here.
  template <class MakeWorker>
  void run(size_t threads, MakeWorker make_worker) {
    const auto work = [&] {
      try {
        auto worker = make_worker();
        while (const std::optional<size_t> job = take_job()) hand_in(*job, worker(*job));
      } catch (...) {
        stop(std::current_exception());
      }
    };
    std::vector<std::thread> others;
    others.reserve(std::min(threads, count_));
    try {
      while (others.size() + 1 < std::min(threads, count_)) others.emplace_back(work);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
    }
    work();
    for (std::thread& thread : others) thread.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// So many outcomes may wait for a slow job before them.
  static constexpr size_t max_waiting = 1024;

  std::optional<size_t> take_job() {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return failure_ || waiting_.size() < max_waiting; });
    const size_t job = finished_ + waiting_.size();
    if (failure_ || job == count_) return std::nullopt;
    waiting_.emplace_back();
    return job;
  }

  void hand_in(size_t job, Outcome outcome) {
    const std::scoped_lock lock(mutex_);
    if (failure_) return;
    waiting_[job - finished_] = std::move(outcome);
    while (!waiting_.empty() && waiting_.front()) {
      Outcome next = std::move(*waiting_.front());
      waiting_.pop_front();
      ++finished_;
      finish_(next);
    }
    has_room_.notify_all();
  }

  void stop(const std::exception_ptr& failure) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = failure;
    has_room_.notify_all();
  }

  size_t count_;
  std::function<void(Outcome&)> finish_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  size_t finished_ = 0;
  std::deque<std::optional<Outcome>> waiting_;  // for each job that is taken and not finished
  std::exception_ptr failure_;
};

}  // namespace hone::cli
