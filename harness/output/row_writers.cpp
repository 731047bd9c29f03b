#include "harness/output/row_writers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "schema/keys.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// A file is whole after every row, so a crash or Ctrl-C loses only the benchmark that was running.
class JsonWriter final : public RowWriter {
 public:
  explicit JsonWriter(bool can_seek) : can_seek_(can_seek) {}

  void begin(std::ostream& out, const Json& context, size_t /*name_width*/) override {
    std::string head = dump({{keys::kContext, context}}, 2);
    head.resize(head.size() - 2);
    out << fmt::format("{},\n  \"{}\": [", head, keys::kRows);
    close_for_now(out);
  }

  void write(std::ostream& out, const Row& row) override {
    out << (std::exchange(first_, false) ? "\n    " : ",\n    ") << dump(as_json(row));
    close_for_now(out);
  }

  void end(std::ostream& out) override { out << ending(" true"); }

 private:
  // Both values are of one length, so that the last ending covers the one before.
  static std::string ending(const char* finished) {
    return fmt::format("\n  ],\n  \"{}\": {}\n}}\n", keys::kFinished, finished);
  }

  void close_for_now(std::ostream& out) const {
    if (!can_seek_) return;
    const std::string unfinished = ending("false");
    out << unfinished << std::flush;
    out.seekp(-std::ssize(unfinished), std::ios::cur);
  }

  bool can_seek_;
  bool first_ = true;
};

// The header needs every row's counters, so nothing is written before the end.
class CsvWriter final : public RowWriter {
 public:
  void begin(std::ostream& /*out*/, const Json& /*context*/, size_t /*name_width*/) override {}

  void write(std::ostream& /*out*/, const Row& row) override {
    for (const auto& [key, value] : rows_.emplace_back(as_json(row)).items()) {
      if (!value.is_structured() && std::ranges::count(columns_, key) == 0) columns_.push_back(key);
    }
  }

  void end(std::ostream& out) override {
    write_line(out, [](const std::string& column) { return csv_text(column); });
    for (const Json& row : rows_) {
      write_line(out, [&](const std::string& column) {
        if (!row.contains(column)) return std::string();
        const Json& cell = row[column];
        return cell.is_string() ? csv_text(cell.get<std::string>()) : dump(cell);
      });
    }
  }

 private:
  template <class CellOf>
  void write_line(std::ostream& out, const CellOf& cell_of) const {
    for (size_t i = 0; i < columns_.size(); ++i) out << (i == 0 ? "" : ",") << cell_of(columns_[i]);
    out << '\n';
  }

  // Google Benchmark's own columns come first.
  std::vector<std::string> columns_{keys::kName,           keys::kIterations, keys::kRealTime,
                                    keys::kCpuTime,        keys::kTimeUnit,   keys::kBytesPerSecond,
                                    keys::kItemsPerSecond, keys::kLabel,      keys::kErrorOccurred,
                                    keys::kErrorMessage};
  std::vector<Json> rows_;
};

class ConsoleWriter final : public RowWriter {
 public:
  ConsoleWriter(bool colour, bool all_counters) : colour_(colour), all_counters_(all_counters) {}

  void begin(std::ostream& out, const Json& context, size_t name_width) override {
    name_width_ = name_width;
    std::vector<std::string> parts;
    for (const auto& [key, title] : keys::kHeadlines) {
      const std::string value = context.value(key, kNotInUse);
      if (value != kNotInUse) parts.push_back(fmt::format("{} {}", title, value));
    }
    parts.push_back(context.value(keys::kLoad, kBurst) + std::string(" load"));
    sustained_ = context.value(keys::kLoad, "") == kSustained;
    out << fmt::format("{}\n", fmt::join(parts, ", "));
    out << fmt::format(kColumns, "Benchmark", name_width_, "Time", "Spread", "Samples", "FLOP/s",
                       "Bytes/s", "Roof", "Stopped by")
        << '\n';
  }

  void write(std::ostream& out, const Row& row) override {
    const Result& result = row.result;
    // One line at the end speaks for all of these.
    if (result.outcome == Outcome::kNoGpu) return;
    const std::string name = printable(row.name());
    if (result.outcome != Outcome::kMeasured) {
      const bool failed = result.outcome == Outcome::kFailed;
      const std::string text = (failed ? "ERROR: " : "") + printable(row.error_message());
      out << fmt::format("{:<{}} {}\n", name, name_width_,
                         failed && colour_ ? fmt::format("\x1b[31m{}\x1b[0m", text) : text);
      return;
    }
    if (row.stock && row.is_complexity_fit()) {
      const Json& fit = *row.stock;
      out << fmt::format("{:<{}} {}\n", name, name_width_,
                         fit.contains("rms")
                             ? fmt::format("{:.0f}%", 100 * fit.value("rms", NAN))
                             : fmt::format("{:.3g} {} {}", fit.value("real_coefficient", NAN),
                                           row.time_unit, fit.value("big_o", "")));
      return;
    }
    const bool detailed = row.statistic != "stddev" && !row.relative;
    const auto& counters = result.counters;
    const auto percent = [&](const char* key) {
      return detailed && counters.contains(key) ? fmt::format("{:.1f}%", counters.at(key) * 100)
                                                : "";
    };
    const auto rate = [&](const char* key) {
      return detailed && counters.contains(key) ? format_metric(counters.at(key)) : "";
    };
    const std::string line = fmt::format(kColumns, name, name_width_,
                                         row.relative ? fmt::format("{:.2f}%", result.seconds * 100)
                                                      : format_seconds(result.seconds),
                                         percent(keys::kSpread), row.iterations,
                                         rate(keys::kFlopsPerSecond), rate(keys::kBytesPerSecond),
                                         percent(keys::kRooflineShare), printable(row.label()));
    out << trim(line) << (detailed ? other_counters(row) : "") << '\n';
  }

 private:
  static constexpr std::string_view kColumns = "{:<{}} {:>9} {:>7} {:>7} {:>7} {:>7} {:>6}  {}";

  [[nodiscard]] std::string other_counters(const Row& row) const {
    static const std::set<std::string> in_columns{keys::kSpread, keys::kSamples,
                                                  keys::kFlopsPerSecond, keys::kBytesPerSecond,
                                                  keys::kRooflineShare};
    static const std::set<std::string> routine{
        keys::kPrecision,  keys::kThrottledSamples, keys::kHeld,          keys::kCallsPerSample,
        keys::kOverheadNs, keys::kCopies,           keys::kRelativeError, keys::kSpanNs,
        keys::kSteadyNs,   keys::kReferenceNs,      keys::kMeanNs};
    std::string text;
    if (all_counters_ || (row.stock && row.result.clock.empty()))
      text = fmt::format(" {}={:.4g}", keys::kCpuTime, row.in_its_unit(row.result.host_seconds));
    for (const auto& [key, value] : row.result.counters) {
      if (in_columns.contains(key) || (!all_counters_ && routine.contains(key))) continue;
      if (key == keys::kSmClockMhz && !all_counters_ && !sustained_) continue;
      text += fmt::format(" {}={:.4g}", printable(key), value);
    }
    return text;
  }

  bool colour_;
  bool all_counters_;
  bool sustained_ = false;
  size_t name_width_ = 0;
};

}  // namespace

std::unique_ptr<RowWriter> make_row_writer(const Options& options, Destination destination) {
  const bool to_file = destination == Destination::kFile;
  const std::string& format = to_file ? options.out_format : options.format;
  if (format == "json") {
    std::error_code ignored;
    return std::make_unique<JsonWriter>(to_file &&
                                        !std::filesystem::is_other(options.out, ignored));
  }
  if (format == "csv") return std::make_unique<CsvWriter>();
  return std::make_unique<ConsoleWriter>(options.colour && !to_file, options.all_counters);
}

}  // namespace warpwatch
