#include "harness/output/row_writers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace warpwatch {
namespace {

std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// A file is whole after every row, so a crash or Ctrl-C loses only the benchmark that was running.
class JsonWriter final : public RowWriter {
 public:
  explicit JsonWriter(bool can_seek) : can_seek_(can_seek) {}

  void begin(std::ostream& out, const Json& context, size_t /*name_width*/) override {
    std::string head = dump({{"context", context}}, 2);
    head.resize(head.size() - 2);
    out << head << ",\n  \"benchmarks\": [";
    close_for_now(out);
  }

  void write(std::ostream& out, const Json& row) override {
    out << (std::exchange(first_, false) ? "\n    " : ",\n    ") << dump(row);
    close_for_now(out);
  }

  void end(std::ostream& out) override { out << kFinished; }

 private:
  // Of one length, so that the second covers the first.
  static constexpr std::string_view kUnfinished = "\n  ],\n  \"finished\": false\n}\n";
  static constexpr std::string_view kFinished = "\n  ],\n  \"finished\":  true\n}\n";

  void close_for_now(std::ostream& out) const {
    if (!can_seek_) return;
    out << kUnfinished << std::flush;
    out.seekp(-std::ssize(kUnfinished), std::ios::cur);
  }

  bool can_seek_;
  bool first_ = true;
};

// The header needs every row's counters, so nothing is written before the end.
class CsvWriter final : public RowWriter {
 public:
  void begin(std::ostream& /*out*/, const Json& /*context*/, size_t /*name_width*/) override {}

  void write(std::ostream& /*out*/, const Json& row) override {
    for (const auto& [key, value] : row.items()) {
      if (!value.is_structured() && std::ranges::count(columns_, key) == 0) columns_.push_back(key);
    }
    rows_.push_back(row);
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
  std::vector<std::string> columns_{
      "name",           "iterations",       "real_time",        "cpu_time",
      "time_unit",      "bytes_per_second", "items_per_second", "label",
      "error_occurred", "error_message"};
  std::vector<Json> rows_;
};

class ConsoleWriter final : public RowWriter {
 public:
  ConsoleWriter(bool colour, bool all_counters) : colour_(colour), all_counters_(all_counters) {}

  void begin(std::ostream& out, const Json& context, size_t name_width) override {
    name_width_ = name_width;
    std::vector<std::string> parts;
    for (const auto& [key, title] : {std::pair{"gpu_name", "GPU"},
                                     {"driver_version", "driver"},
                                     {"cuda_runtime_version", "CUDA"},
                                     {"cublas_version", "cuBLAS"},
                                     {"cudnn_version", "cuDNN"},
                                     {"cufft_version", "cuFFT"}}) {
      const std::string value = context.value(key, "none");
      if (value != "none") parts.push_back(fmt::format("{} {}", title, value));
    }
    out << fmt::format("{}\n", fmt::join(parts, ", "));
    out << fmt::format(kColumns, "Benchmark", name_width_, "Time", "Spread", "Samples", "FLOP/s",
                       "Bytes/s", "Roof", "Stopped by")
        << '\n';
  }

  void write(std::ostream& out, const Json& row) override {
    // One line at the end speaks for all of these.
    if (row.value("no_gpu", false)) return;
    const std::string name = printable(row.value("name", ""));
    if (row.value("error_occurred", false)) {
      const bool failed = !row.value("skipped", false);
      const std::string text =
          (failed ? "ERROR: " : "") + printable(row.value("error_message", ""));
      out << fmt::format("{:<{}} {}\n", name, name_width_,
                         failed && colour_ ? fmt::format("\x1b[31m{}\x1b[0m", text) : text);
      return;
    }
    const bool relative = row.value("aggregate_unit", "") == "percentage";
    const bool detailed = row.value("aggregate_name", "") != "stddev" && !relative;
    const auto percent = [&](const char* key) {
      return detailed && row.contains(key) ? fmt::format("{:.1f}%", row.value(key, 0.0) * 100) : "";
    };
    const auto rate = [&](const char* key) {
      return detailed && row.contains(key) ? format_metric(row.value(key, 0.0)) : "";
    };
    const double time = row.value("real_time", 0.0);
    const std::string line = fmt::format(
        kColumns, name, name_width_,
        relative ? fmt::format("{:.2f}%", time * 100) : format_seconds(time * unit_seconds(row)),
        percent("spread"), row.value("iterations", 0), rate("flops_per_second"),
        rate("bytes_per_second"), percent("roofline_share"), row.value("label", ""));
    out << trim(line) << (detailed ? other_counters(row) : "") << '\n';
  }

 private:
  static constexpr std::string_view kColumns = "{:<{}} {:>9} {:>7} {:>7} {:>7} {:>7} {:>6}  {}";

  static double unit_seconds(const Json& row) {
    static const std::map<std::string, double> units{
        {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
    return units.at(row.value("time_unit", "ns"));
  }

  [[nodiscard]] std::string other_counters(const Json& row) const {
    static const std::vector<std::string> in_columns{
        "real_time", "spread", "samples", "flops_per_second", "bytes_per_second", "roofline_share"};
    static const std::vector<std::string> routine{"cpu_time", "precision", "throttled_samples",
                                                  "held", "calls_per_sample"};
    std::string text;
    for (const auto& [key, value] : row.items()) {
      if (!value.is_number_float() || std::ranges::count(in_columns, key) > 0) continue;
      if (!all_counters_ && std::ranges::count(routine, key) > 0) continue;
      text += fmt::format(" {}={:.4g}", printable(key), value.get<double>());
    }
    return text;
  }

  bool colour_;
  bool all_counters_;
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
