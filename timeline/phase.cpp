#include "timeline/phase.h"

#include <algorithm>
#include <utility>

#include "support/median.h"
#include "timeline/repeats.h"

namespace warpwatch::timeline {
namespace {

constexpr size_t kMostLoops = 16;
// A step at the start that takes this many times the usual is still warming up.
constexpr double kWarmingUp = 2;
// A stall in every fifth or tenth step is in each mean of so many.
constexpr size_t kStepsInAMean = 10;

// The first always is, as it is unclear where it starts.
size_t warm_up_in(const std::vector<double>& times) {
  const double usual = median(times);
  size_t steps = 1;
  while (steps < times.size() / 2 && times[steps] > kWarmingUp * usual) ++steps;
  return steps;
}

bool is_large_part(size_t tokens, size_t of_all) { return 5 * tokens >= of_all; }

// A loop that is mostly copies alone, with a loop of kernels after them, loads a model's weights.
std::vector<size_t> steps_after_loading(std::span<const Token> tokens,
                                        const std::vector<size_t>& kernels, bool continues) {
  std::vector<size_t> bounds = find_steps(tokens, continues);
  if (bounds.empty()) return bounds;
  const auto kernel = std::ranges::lower_bound(kernels, bounds.front());
  if (kernel == kernels.end() || *kernel < bounds[bounds.size() / 2]) return bounds;
  std::vector<size_t> later = find_steps(tokens.subspan(*kernel));
  if (later.empty() || !is_large_part(later.back() - later.front(), tokens.size())) return bounds;
  for (size_t& each : later) each += *kernel;
  return later;
}

}  // namespace

size_t Phase::look_at(const Batch& batch, size_t cut) {
  token_ends_.clear();
  bounds_.clear();
  first_kernel_ = batch.size();
  if (openings_ > (is_open_ ? 1 : 0)) return cut;
  size_t start = 0;
  for (bool is_open = is_open_; !is_open && start < batch.size(); ++start)
    is_open = is_mark(batch[start], Activity::kOpen);
  std::vector<Token> tokens;
  std::vector<size_t> kernels;  // The places of the tokens that have one.
  bool in_library = false;
  size_t tokens_before_call = 0;
  for (size_t place = start; place < batch.size() && !is_mark(batch[place], Activity::kClose);
       ++place) {
    const Span& span = batch[place];
    if (span.is_call() && !span.is_nested && span.activity != Activity::kObserver) {
      in_library = span.activity == Activity::kLibrary || span.activity == Activity::kPlan;
      tokens_before_call = tokens.size();
    }
    if (!span.is_work() && (span.activity != Activity::kWait || span.is_nested)) continue;
    // A library's call is one token, and so is a graph. What repeats in them is no step.
    if (tokens.size() > tokens_before_call && span.is_work() &&
        (in_library || (span.correlation != 0 && batch[place - 1].is_work() &&
                        batch[place - 1].correlation == span.correlation))) {
      if (in_library) tokens.back() = std::max<Token>(tokens.back() + span.key, kWaitToken + 1);
      token_ends_.back() = place + 1;
    } else {
      tokens.push_back(span.is_work() ? std::max<Token>(span.key, kWaitToken + 1) : kWaitToken);
      token_ends_.push_back(place + 1);
    }
    if (span.activity != Activity::kKernel) continue;
    first_kernel_ = std::min(first_kernel_, place);
    kernels.push_back(tokens.size() - 1);
  }
  for (const size_t bound : steps_after_loading(tokens, kernels, was_cut_at_step_))
    bounds_.push_back(bound == 0 ? start : token_ends_[bound - 1]);
  const auto after = std::ranges::upper_bound(bounds_, cut);
  const bool cuts_a_step = after != bounds_.begin() && after != bounds_.end();
  return cuts_a_step && after[-1] > cut / 2 ? after[-1] : cut;
}

size_t Phase::tokens_before(size_t place) const {
  return std::ranges::upper_bound(token_ends_, place) - token_ends_.begin();
}

void Phase::take_window(const Batch& batch, size_t from, size_t to) {
  start_ = start_.value_or(batch.time_at(from));
  end_ = batch.time_at(to);
  batch.add(from, to, whole_);
  this_opening_ += batch.time_between(from, to);
}

void Phase::take_steps(const Batch& batch, size_t cut) {
  std::erase_if(bounds_, [&](size_t bound) { return bound > cut; });
  was_cut_at_step_ = !bounds_.empty() && bounds_.back() == cut;
  if (bounds_.size() < 2) return;
  std::vector<double> times(bounds_.size() - 1);
  for (size_t i = 0; i < times.size(); ++i)
    times[i] = static_cast<double>(batch.time_between(bounds_[i], bounds_[i + 1]));
  const size_t tokens = tokens_before(bounds_.back()) - tokens_before(bounds_.front());
  const size_t period = tokens_before(bounds_.back()) - tokens_before(bounds_.end()[-2]);
  auto loop = std::ranges::find_if(
      loops_, [&](const Loop& each) { return are_like_lengths(period, each.period); });
  size_t warm_up = 0;
  if (loop == loops_.end()) {
    if (loops_.size() == kMostLoops)
      loops_.erase(std::ranges::min_element(loops_, {}, &Loop::tokens));
    warm_up = warm_up_in(times);
    loop = loops_.insert(loops_.end(),
                         {.period = period,
                          .warm_up_steps = warm_up,
                          .follows_kernels = has_had_kernels_ || first_kernel_ < bounds_[0]});
  }
  loop->steps += times.size();
  loop->tokens += tokens;
  loop->tokens_by_its_end = tokens_ + tokens_before(bounds_.back());
  batch.add(bounds_[warm_up], bounds_.back(), loop->sums);
  std::vector<std::pair<size_t, size_t>> steps;
  for (size_t i = warm_up; i < times.size(); ++i) {
    loop->times.add(static_cast<Time>(times[i]));
    steps.emplace_back(bounds_[i], bounds_[i + 1]);
  }
  loop->typical.offer(batch, std::move(steps));
}

void Phase::take(const Batch& batch, size_t cut) {
  take_steps(batch, cut);
  tokens_ += tokens_before(cut);
  has_had_kernels_ |= first_kernel_ < cut;
  size_t from = 0;
  std::vector<std::pair<size_t, size_t>> windows;
  for (size_t place = 0; place < cut; ++place) {
    if (!is_mark(batch[place], is_open_ ? Activity::kClose : Activity::kOpen)) continue;
    if (is_open_) {
      take_window(batch, from, place + 1);
      windows.emplace_back(from, place + 1);
    }
    lag_at_marks_ += (is_open_ ? 1 : -1) * batch.lag_at(place + 1);
    is_open_ = !is_open_;
    from = place + 1;
    if (is_open_ && openings_++ > 0) earlier_openings_.add(std::exchange(this_opening_, 0));
  }
  if (is_open_) take_window(batch, from, cut);
  if (is_open_ && windows.empty()) windows.emplace_back(from, cut);
  typical_opening_.offer(batch, std::move(windows));
  lag_at_end_ = is_open_ ? batch.lag_at(cut) : 0;
}

// A loop that is a small part of the program, or after which most is still to come, is not it.
const Phase::Loop* Phase::main_loop() const {
  const auto loop = std::ranges::max_element(loops_, {}, &Loop::tokens);
  const bool is_main = loop != loops_.end() && loop->steps > loop->warm_up_steps &&
                       is_large_part(loop->tokens, tokens_) &&
                       loop->tokens >= tokens_ - loop->tokens_by_its_end;
  return is_main ? &*loop : nullptr;
}

std::optional<PhaseSummary> Phase::summarise(const NameOrigin& name_origin,
                                             bool marks_are_steps) const {
  PhaseSummary summary{{}, start_.value_or(0), end_};
  Wall& wall = summary.wall;
  wall.whole = whole_.account(1, name_origin);
  if (wall.whole.total_ns() == 0) return std::nullopt;
  wall.lag_ns = static_cast<double>(lag_at_marks_ + lag_at_end_);
  const bool is_marked = openings_ > 1 || (key_ && marks_are_steps);
  const Loop* loop = is_marked ? nullptr : main_loop();
  wall.typical = (loop != nullptr ? loop->typical : typical_opening_).chosen();
  StepTimes times = loop != nullptr ? loop->times : earlier_openings_;
  if (loop == nullptr) times.add(this_opening_);
  if (is_marked) wall.kind = Steps::kMarked;
  if (loop != nullptr) wall.kind = Steps::kFound;
  wall.steps = static_cast<double>(loop != nullptr ? loop->steps : openings_);
  wall.steady_ns = times.steady(1);
  wall.steady_mean_ns = times.steady(kStepsInAMean);
  // If a marked region has nothing but steps, all of it is what its author wants timed.
  if (loop == nullptr || (key_ && !loop->follows_kernels)) {
    wall.step.add(wall.whole, 1 / wall.steps);
    return summary;
  }
  wall.warm_up_steps = static_cast<double>(loop->warm_up_steps);
  const double counted = wall.steps - wall.warm_up_steps;
  wall.step = loop->sums.account(counted, name_origin);
  summary.set_apart_ns = wall.whole.total_ns() - counted * wall.step.total_ns();
  return summary;
}

}  // namespace warpwatch::timeline
