#include "command/findings/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "command/model/series.h"
#include "support/summary.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using Axes = std::vector<std::pair<std::string, std::string>>;

// A library's calls, each with the variant that autotunes it, if there is one.
constexpr std::array<std::pair<const char*, const char*>, 10> kLibraryCalls{
    {{"Sgemm/cublas", "Sgemm/cublas_autotuned"},
     {"Dgemm/cublas", "Dgemm/cublas_autotuned"},
     {"Matmul/cublas", "Matmul/cublaslt_autotuned"},
     {"Matmul/cublaslt", "Matmul/cublaslt_autotuned"},
     {"Conv/cudnn", "Conv/cudnn_autotuned"},
     {"ConvLayer/cudnn", "ConvLayer/cudnn_autotuned"},
     {"Attention/cudnn", "Attention/cudnn_autotuned"},
     {"Fft/c2c", nullptr},
     {"Fft/r2c", nullptr},
     {"Fft/c2r", nullptr}}};

struct Timed {
  Axes axes;
  double seconds;
  double calls = 0;   // In the trace that it replays.
  double span = NAN;  // From its first kernel's start to its last one's end.

  [[nodiscard]] double axis(const std::string& name) const {
    const auto found = std::ranges::find(axes, name, &Axes::value_type::first);
    return found == axes.end() ? NAN : parse_number(found->second).value_or(NAN);
  }

  [[nodiscard]] std::string shape() const {
    std::vector<std::string> parts;
    for (const auto& [name, value] : axes) parts.push_back(fmt::format("{} {}", name, value));
    return fmt::to_string(fmt::join(parts, ", "));
  }
};

std::string times(double ratio) {
  if (ratio < 1.1) return fmt::format("{:.2f} times", ratio);
  return fmt::format("{:.{}f} times", ratio, ratio < 20 ? 1 : 0);
}

class Finder {
 public:
  explicit Finder(const Run& run) {
    for (const auto& [name, series] : align({&run})) {
      const double seconds = median(series[0].values()) * 1e-9;
      if (!series[0].is(Status::kMeasured) || std::isnan(seconds) || seconds <= 0) continue;
      const ParsedName& parsed = series[0].representative->parts;
      by_variant_[parsed.family + "/" + parsed.variant].push_back(
          {parsed.axes, seconds, series[0].representative->calls,
           series[0].middle()->counter(keys::kSpanNs) * 1e-9});
    }
  }

  std::vector<RunFinding> find_all() {
    replayed_trace();
    family_ = "ColdStart";
    start_up();
    first_call("cuBLAS product", {"cublas_first_call"}, "cublas_second_call");
    first_call("cuDNN convolution, with its workspace query,", {"cudnn_query", "cudnn_first_call"},
               "cudnn_second_call");
    first_call("cuFFT transform, with its plan,", {"cufft_create", "cufft_first_call"},
               "cufft_second_call");
    for (const char* family : {"Sgemm", "Dgemm"}) {
      family_ = family;
      naive_overtakes();
      tuned_against("cublas", "cuBLAS");
    }
    family_ = "Conv";
    tuned_against("cudnn", "cuDNN");
    for (const char* family : {"Conv", "ConvLayer", "Attention"}) {
      family_ = family;
      autotuning("cudnn");
    }
    family_ = "Matmul";
    autotuning("cublaslt");
    for (const char* family : {"Pipeline", "VectorAdd"}) {
      family_ = family;
      gpu_pays();
    }
    family_ = "Bfgs";
    bfgs_ladder();
    return std::move(found_);
  }

  // Looking for a variant that the run lacks leaves an empty entry.
  [[nodiscard]] std::vector<std::string> missed() const {
    std::vector<std::string> variants;
    for (const auto& [variant, times] : by_variant_) {
      if (times.empty()) variants.push_back(variant);
    }
    return variants;
  }

 private:
  template <class... Arguments>
  void say(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
    found_.push_back(
        {.text = fmt::format(text, std::forward<Arguments>(arguments)...), .family = family_});
  }

  const Timed* timed(const std::string& variant, const Axes& axes) {
    const auto& all = by_variant_[variant];
    const auto found = std::ranges::find(all, axes, &Timed::axes);
    return found == all.end() ? nullptr : &*found;
  }

  // NaN if it is missing, which then spreads through any arithmetic.
  double seconds(const std::string& variant, const Axes& axes = {}) {
    const Timed* found = timed(variant, axes);
    return found == nullptr ? NAN : found->seconds;
  }

  // For each shape that both ran, `slow`'s time over `fast`'s in place of the seconds.
  std::vector<Timed> gains(const std::string& fast, const std::string& slow) {
    std::vector<Timed> ratios;
    for (const Timed& each : by_variant_[fast]) {
      const double gain = seconds(slow, each.axes) / each.seconds;
      if (!std::isnan(gain)) ratios.push_back({each.axes, gain});
    }
    return ratios;
  }

  // The least value of `axis` from which every gain is above one.
  static std::optional<Timed> wins_from(std::vector<Timed> ratios, const std::string& axis) {
    std::erase_if(ratios, [&](const Timed& each) { return std::isnan(each.axis(axis)); });
    std::ranges::sort(ratios, std::greater(), [&](const Timed& each) { return each.axis(axis); });
    const auto loses =
        std::ranges::find_if(ratios, [](const Timed& each) { return each.seconds <= 1; });
    return loses == ratios.begin() ? std::nullopt : std::optional(*(loses - 1));
  }

  void replayed_trace() {
    double all = 0;
    std::optional<double> saved;
    for (const auto& [variant, tuned] : kLibraryCalls) {
      for (const Timed& each : by_variant_[variant]) {
        all += each.calls * each.seconds;
        const double best = tuned == nullptr ? NAN : seconds(tuned, each.axes);
        if (!std::isnan(best))
          saved = saved.value_or(0) + each.calls * std::max(each.seconds - best, 0.0);
      }
    }
    if (all == 0) return;
    say("The trace's library calls take {} in all, each timed alone.{}", format_seconds(all),
        saved ? fmt::format(" The best plans would save {} of that, or {:.1f}%.",
                            format_seconds(*saved), 100 * *saved / all)
              : "");
  }

  void start_up() {
    const double driver = seconds("ColdStart/driver_start");
    const double context = seconds("ColdStart/context");
    if (std::isnan(driver + context)) return;
    say("A process pays {} before its first allocation: {} to start the driver and {} for the "
        "context.",
        format_seconds(driver + context), format_seconds(driver), format_seconds(context));
  }

  void first_call(const char* what, const std::vector<std::string>& phases,
                  const std::string& second_phase) {
    double first = 0;
    for (const std::string& phase : phases) first += seconds("ColdStart/" + phase);
    const double second = seconds("ColdStart/" + second_phase);
    if (std::isnan(first + second)) return;
    say("The first {} takes {}, {} the second ({}).", what, format_seconds(first),
        times(first / second), format_seconds(second));
  }

  void naive_overtakes() {
    std::map<Axes, std::vector<Timed>> by_shape;
    for (const Timed& each : gains(family_ + "/naive", family_ + "/cublas")) {
      Axes shape = each.axes;
      std::erase_if(shape, [](const auto& axis) { return axis.first == "batch"; });
      by_shape[shape].push_back(each);
    }
    for (const auto& [shape, ratios] : by_shape) {
      if (ratios.size() < 2) continue;
      const std::string where = shape.empty() ? "" : " at " + Timed{shape, 0}.shape();
      if (const auto from = wins_from(ratios, "batch")) {
        say("{}{}: the naive kernel overtakes cuBLAS from batch {}, where it is {} as fast.",
            family_, where, from->axis("batch"), times(from->seconds));
      } else {
        say("{}{}: cuBLAS is ahead of the naive kernel at the largest batch.", family_, where);
      }
    }
  }

  // For each shape that all ran, the time of the fastest rival over the tuned kernel's.
  std::vector<Timed> tuned_gains(const std::vector<std::string>& rivals) {
    // The device clock takes off an empty kernel's time, which magnifies the ratio of short calls.
    constexpr double kShortSeconds = 100e-6;
    std::vector<Timed> ratios;
    for (const Timed& tuned : by_variant_[family_ + "/tuned"]) {
      std::vector<double> against;
      for (const std::string& variant : rivals) {
        const Timed* rival = timed(family_ + "/" + variant, tuned.axes);
        if (rival == nullptr) continue;
        const bool by_span = tuned.seconds < kShortSeconds && tuned.span > 0 && rival->span > 0;
        against.push_back(by_span ? rival->span / tuned.span : rival->seconds / tuned.seconds);
      }
      if (against.size() == rivals.size())
        ratios.push_back({tuned.axes, std::ranges::min(against)});
    }
    return ratios;
  }

  void tuned_against(const std::string& variant, const std::string& library) {
    describe_gains(tuned_gains({variant, variant + "_autotuned"}), library + " at its best");
    describe_gains(tuned_gains({variant}), library + "'s default");
  }

  void describe_gains(std::vector<Timed> ratios, const std::string& rival) {
    if (ratios.empty()) return;
    std::ranges::sort(ratios, {}, &Timed::seconds);
    if (ratios.size() == 1) {
      return say("{}: the tuned kernel is {} as fast as {} ({}).", family_,
                 times(ratios[0].seconds), rival, ratios[0].shape());
    }
    std::vector<double> values(ratios.size());
    std::ranges::transform(ratios, values.begin(), &Timed::seconds);
    const auto losses =
        std::ranges::count_if(ratios, [](const Timed& each) { return each.seconds < 1 / 1.05; });
    const auto quartile = [&](size_t which) {
      return (ratios[(ratios.size() - 1) * which / 4].seconds +
              ratios[((ratios.size() - 1) * which + 3) / 4].seconds) /
             2;
    };
    say("{}: over {}, the tuned kernel is {:.2f} times as fast as {} (geometric mean; quartiles "
        "{:.2f}, {:.2f} and {:.2f}). It loses by over 5% on {}. Its worst is {} ({}), and its best "
        "{} ({}).",
        family_, counted(ratios.size(), "shape"), std::exp(summarise_logs(values).mean), rival,
        quartile(1), quartile(2), quartile(3),
        losses == 0 ? "none" : fmt::format("{} of them", losses), times(ratios.front().seconds),
        ratios.front().shape(), times(ratios.back().seconds), ratios.back().shape());
  }

  void autotuning(const std::string& variant) {
    const std::string first_choice = family_ + "/" + variant;
    const auto ratios = gains(first_choice + "_autotuned", first_choice);
    if (ratios.empty()) return;
    const Timed best = std::ranges::max(ratios, {}, &Timed::seconds);
    say("{}: autotuning is at most {:.2f} times as fast as the library's first choice ({}).",
        family_, best.seconds, best.shape());
  }

  void gpu_pays() {
    for (const auto& [variant, how] :
         {std::pair{"resident", "with the data already on the card"},
          {"transfers", "with transfers"},
          {"setup_each_call", "allocating and planning in every call"}}) {
      const auto ratios = gains(family_ + "/" + variant, family_ + "/host");
      if (const auto from = wins_from(ratios, "n")) {
        say("{}: {}, the GPU beats one host core from n = {}.", family_, how, from->axis("n"));
      } else if (!ratios.empty()) {
        say("{}: {}, the GPU loses to one host core at the largest size.", family_, how);
      }
    }
    for (const Timed& once : by_variant_[family_ + "/one_shot"]) {
      const double host = seconds(family_ + "/host", once.axes);
      const double saving = host - seconds(family_ + "/transfers", once.axes);
      if (std::isnan(saving)) continue;
      const std::string start =
          fmt::format("{} at n = {}: a fresh process takes {} against the host's {}", family_,
                      once.axis("n"), format_seconds(once.seconds), format_seconds(host));
      if (once.seconds <= host) {
        say("{}, so the GPU pays from the first call.", start);
      } else if (saving > 0) {
        say("{}, so the GPU pays after {:.0f} calls.", start,
            1 + std::ceil((once.seconds - host) / saving));
      } else {
        say("{}, and with transfers the GPU never catches up.", start);
      }
    }
  }

  void bfgs_ladder() {
    const auto size = [](const Timed& each) {
      return std::pair(each.axis("dim"), each.axis("problems"));
    };
    for (const auto& [slow, fast, remedy] :
         {std::tuple{"naive", "preallocated", "allocating once"},
          {"preallocated", "graph", "keeping the scalars on the card, in a graph,"},
          {"graph", "fused", "fusing each solve into one kernel"}}) {
      const auto ratios = gains(fmt::format("Bfgs/{}", fast), fmt::format("Bfgs/{}", slow));
      if (ratios.empty()) continue;
      const Timed largest = std::ranges::max(ratios, {}, size);
      say("Bfgs at {}: {} is {} as fast as the step before.", largest.shape(), remedy,
          times(largest.seconds));
    }
    if (const auto ratios = gains("Bfgs/fused", "Bfgs/host"); !ratios.empty()) {
      const Timed best = std::ranges::max(ratios, {}, &Timed::seconds);
      say("Bfgs at {}: the fused kernel is {} as fast as one host core.", best.shape(),
          times(best.seconds));
    }
  }

  std::map<std::string, std::vector<Timed>> by_variant_;
  std::string family_;  // That is being looked at.
  std::vector<RunFinding> found_;
};

}  // namespace

std::string autotuned_name(const std::string& name) {
  for (const auto& [variant, tuned] : kLibraryCalls) {
    const std::string start = std::string(variant) + "/";
    if (tuned != nullptr && name.starts_with(start)) return tuned + name.substr(start.size() - 1);
  }
  return "";
}

std::vector<RunFinding> findings_of(const Run& run) { return Finder(run).find_all(); }

std::vector<std::string> variants_missed_by_findings(const Run& run) {
  Finder finder(run);
  finder.find_all();
  return finder.missed();
}

}  // namespace warpwatch
