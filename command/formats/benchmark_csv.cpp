// Google Benchmark's CSV, as it and bench write it or as a spreadsheet saves it again.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cstring>

#include "command/formats/benchmark_json.h"
#include "command/formats/file_row.h"
#include "support/input_error.h"
#include "support/json.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using Cells = std::vector<std::string>;

constexpr size_t kMostHeaderBytes = 64 << 10;

// Takes one record off `text`. Empty if the text ends inside quotes.
Cells take_record(std::string_view& text, char separator) {
  Cells cells(1);
  bool quoted = false;
  size_t at = 0;
  for (; at < text.size() && (quoted || text[at] != '\n'); ++at) {
    if (quoted && text.substr(at, 2) == "\"\"") {
      cells.back() += text[++at];
    } else if (text[at] == '"' && (quoted || trim(cells.back()).empty())) {
      quoted = !quoted;
    } else if (text[at] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += text[at];
    }
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  for (std::string& cell : cells) cell = trim(cell);
  return quoted ? Cells() : cells;
}

// Google Benchmark's own columns in any case; a counter's name stays as it is.
Cells as_header(Cells cells) {
  for (const char* key : {keys::kName, keys::kIterations, keys::kRealTime, keys::kCpuTime,
                          keys::kTimeUnit, keys::kErrorOccurred, keys::kErrorMessage})
    std::ranges::replace_if(cells, [&](auto& cell) { return boost::iequals(cell, key); }, key);
  return cells;
}

// The separator, if the text starts with a header: a spreadsheet may have saved another than the
// comma.
std::optional<char> separator_of_header(std::string_view text) {
  const std::string line(text.substr(0, std::min(text.find('\n'), kMostHeaderBytes)));
  if (strcasestr(line.c_str(), keys::kRealTime) == nullptr) return std::nullopt;
  for (const char separator : {',', ';', '\t'}) {
    std::string_view rest = line;
    const Cells cells = as_header(take_record(rest, separator));
    if (std::ranges::count(cells, keys::kName) > 0 &&
        std::ranges::count(cells, keys::kRealTime) > 0)
      return separator;
  }
  return std::nullopt;
}

// The file of --benchmark_out starts with the context, as prose.
std::string_view from_header(std::string_view text) {
  while (!text.empty() && !separator_of_header(text))
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text;
}

// NaN and infinity too. Where the comma does not separate cells, it may be the decimal point.
std::optional<double> parse_cell(std::string cell, char separator) {
  if (separator != ',') std::ranges::replace(cell, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc() && end == cell.data() + cell.size() ? std::optional(value)
                                                                  : std::nullopt;
}

// Semicolons go with a decimal comma, and the other separators with a point. The other mark before
// three digits may group thousands, and a guess would be wrong by a factor of 1,000.
bool may_be_grouped(const std::string& cell, char separator) {
  const size_t mark = cell.find(separator == ';' ? '.' : ',');
  return mark >= 1 && mark <= 3 && cell.size() == mark + 4 && cell[0] != '0';
}

// As Google Benchmark would have written it in JSON.
Json row_of(const Cells& header, const Cells& cells, char separator, const Metric& metric) {
  Json row = Json::object();
  for (size_t i = 0; i < std::min(header.size(), cells.size()); ++i) {
    const std::string& key = header[i];
    const std::string& cell = cells[i];
    if (cell.empty()) continue;
    const auto number = is_text_field(key) ? std::nullopt : parse_cell(cell, separator);
    if (number && !may_be_grouped(cell, separator)) {
      row.emplace(key, *number);
    } else if (Metric{key}.is_time() || key == metric.key) {
      throw InputError(fmt::format("'{}' for {} {}", cell, key,
                                   number ? "may have a thousands separator; save it with commas "
                                            "between cells, and no grouping of digits"
                                          : "is not a number"));
    } else if (!number) {
      row.emplace(key,
                  boost::iequals(cell, "true") && !is_text_field(key) ? Json(true) : Json(cell));
    }
  }
  // Google Benchmark writes a skip as a message without an error.
  if (row.contains(keys::kErrorMessage) && row[keys::kErrorOccurred] != true)
    row[keys::kSkipped] = true;
  return row;
}

bool is_csv(const std::string& text) {
  std::string start = text.substr(0, size_t{1} << 20);
  std::ranges::replace(start, '\r', '\n');
  return !from_header(start).empty();
}

std::vector<Process> parse_csv(std::string text, const std::string& source,
                               const ReadOptions& options) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::vector<std::pair<Json, std::string>> runs;  // The head and the rows under each header.
  Cells header;
  char separator = ',';
  for (std::string_view rest = from_header(text); !rest.empty();) {
    const char* start = rest.data();
    const auto refuse = [&](std::string_view problem) {
      throw InputError(
          fmt::format("{}:{}: {}", source, 1 + std::count(text.c_str(), start, '\n'), problem));
    };
    const auto new_separator = separator_of_header(rest);
    separator = new_separator.value_or(separator);
    Cells cells = take_record(rest, separator);
    const bool unfinished =
        rest.empty() && !text.ends_with('\n') && cells.size() < header.size() && *start == '"';
    if (cells.empty() || unfinished)
      refuse("truncated: the file ends inside this row; did the run finish?");
    if (new_separator) {
      header = as_header(std::move(cells));
      runs.emplace_back(Json{{keys::kContext, Json::object()}}, "");
      continue;
    }
    // A line of the log or of the context has fewer cells than any row, and no quoted name.
    constexpr size_t kFewestCells = 4;
    if ((cells.size() < std::min(header.size(), kFewestCells) && *start != '"')) continue;
    Json row;
    try {
      row = row_of(header, cells, separator, options.metric);
    } catch (const InputError& error) {
      refuse(error.what());
    }
    // CSV has no context, so bench says it in each row.
    if (const Json load = row.value(keys::kLoad, Json()); load == kBurst || load == kSustained)
      runs.back().first[keys::kContext][keys::kLoad] = load;
    if (row.contains(keys::kName)) append_row(runs.back().second, row);
  }
  std::vector<Process> processes;
  processes.reserve(runs.size());
  for (const auto& [head, rows] : runs)
    processes.push_back(processes_in({with_rows(head, keys::kRows, rows)}, source, options).at(0));
  return processes;
}

const Registered<InputFormat> kCsv({"Google Benchmark CSV", ".csv", is_csv, parse_csv});

}  // namespace
}  // namespace warpwatch
