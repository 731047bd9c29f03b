#include "command/formats/row_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "schema/keys.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using nlohmann::json;

// Where in the document the parser is.
enum class Place {
  kOutside,
  kTop,
  kContext,
  kRows,
  kRow,
  kKernels,
  kKernel,
  kExtent,
  kRecording,
  kProcesses,
  kProcess,
  kIgnored,
};

class RowHandler final : public json::json_sax_t {
 public:
  RowHandler(const JsonDocument& document, const std::string& source,
             const std::function<void(FileRow&)>& take)
      : document_(document), source_(source), take_(take) {}

  DocumentHead head;

  bool null() override { return number(NAN); }
  bool number_integer(number_integer_t value) override {
    return number(static_cast<double>(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return number(static_cast<double>(value));
  }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return number(value);
  }
  bool binary(binary_t& /*value*/) override { return true; }

  bool key(string_t& name) override {
    key_ = name;
    return true;
  }

  bool boolean(bool value) override {
    if (place() == Place::kTop && key_ == keys::kFinished) head.finished = value;
    if (place() != Place::kRow) return text(value ? "true" : "false");
    row_.set_flag(key_, value);
    return true;
  }

  bool string(string_t& value) override {
    if (place() != Place::kRow) return text(value);
    if (row_.set_text(key_, value)) return true;
    if (const auto quoted = parse_number(trim(value))) {
      row_.numbers.emplace_back(key_, *quoted);
    } else if (key_ == keys::kRealTime || key_ == keys::kCpuTime) {
      refuse_row(fmt::format("has '{}' for {}, which is not a number", value, key_));
    }
    return true;
  }

  bool start_object(size_t /*size*/) override {
    Place inner = Place::kIgnored;
    if (place() == Place::kOutside) inner = Place::kTop;
    if (place() == Place::kTop && key_ == keys::kContext) inner = Place::kContext;
    if (place() == Place::kTop && key_ == keys::kRecording) inner = Place::kRecording;
    if (place() == Place::kRows) inner = Place::kRow;
    if (place() == Place::kKernels) inner = Place::kKernel;
    if (place() == Place::kProcesses) {
      inner = Place::kProcess;
      head.process_contexts.emplace_back();
    }
    places_.push_back(inner);
    return true;
  }

  bool end_object() override {
    if (place() == Place::kKernel) finish_kernel();
    if (place() == Place::kRow) finish_row();
    places_.pop_back();
    return true;
  }

  bool start_array(size_t /*size*/) override {
    Place inner = Place::kIgnored;
    if (place() == Place::kTop && key_ == keys::kRows) inner = Place::kRows;
    if (place() == Place::kRow && (key_ == keys::kKernels || key_ == keys::kTransfers))
      inner = Place::kKernels;
    if (place() == Place::kKernel) {
      inner = Place::kExtent;
      kernel_[key_] = json::array();
    }
    if (place() == Place::kRecording && key_ == keys::kProcesses) inner = Place::kProcesses;
    head.has_benchmarks |= inner == Place::kRows;
    places_.push_back(inner);
    return true;
  }

  bool end_array() override {
    places_.pop_back();
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const json::exception& error) override {
    const std::string_view before = std::string_view(document_.text).substr(0, position - 1);
    const std::string_view what = error.what();
    const size_t cause = what.find(" - ");
    throw InputError(fmt::format(
        "{}:{}:{}: not valid JSON: {}", source_,
        document_.first_line + std::ranges::count(before, '\n'), before.size() - before.rfind('\n'),
        what.substr(cause == std::string_view::npos ? 0 : cause + 3, 200)));
  }

 private:
  [[nodiscard]] Place place() const { return places_.back(); }

  [[noreturn]] void refuse_row(std::string_view problem) const {
    throw InputError(fmt::format("{}: row {} of \"benchmarks\" {}", source_, rows_ + 1, problem));
  }

  bool number(double value) {
    if (place() == Place::kRow) {
      row_.numbers.emplace_back(key_, value);
    } else if (place() != Place::kKernel && place() != Place::kExtent) {
      text(fmt::to_string(value));
    } else if (value >= 0 && (value <= INT32_MAX || key_ == "ns" || key_ == "bytes")) {
      (place() == Place::kKernel ? kernel_[key_] : kernel_[key_].emplace_back()) = value;
    }
    return true;
  }

  bool text(const std::string& value) {
    const bool is_format = (place() == Place::kRecording && key_ == keys::kFormat) ||
                           (place() == Place::kContext && key_ == keys::kResultsFormat);
    if (is_format && parse_number(value) > kFormatVersion) {
      throw InputError(
          fmt::format("{}: format {} is newer than this warpwatch reads", source_, value));
    }
    if (place() == Place::kRows) refuse_row("is not an object");
    if (place() == Place::kContext) head.context[key_] = value;
    if (place() == Place::kProcess) head.process_contexts.back()[key_] = value;
    if (place() == Place::kKernel) kernel_[key_] = value;
    return true;
  }

  void finish_kernel() {
    try {
      row_.kernels.push_back(std::exchange(kernel_, json::object()).get<KernelLaunch>());
    } catch (const json::type_error&) {
      refuse_row("has a kernel with a field of the wrong type");
    }
  }

  void finish_row() {
    if (row_.name.empty()) refuse_row("has no name");
    take_(row_);
    ++rows_;
    auto numbers = std::move(row_.numbers);  // Keeps its capacity for the next row.
    numbers.clear();
    row_ = {.numbers = std::move(numbers)};
  }

  const JsonDocument& document_;
  const std::string& source_;
  const std::function<void(FileRow&)>& take_;
  std::vector<Place> places_{Place::kOutside};
  std::string key_;
  FileRow row_;
  size_t rows_ = 0;
  json kernel_ = json::object();
};

}  // namespace

DocumentHead parse_rows(const JsonDocument& document, const std::string& source,
                        const std::function<void(FileRow&)>& take) {
  RowHandler handler(document, source, take);
  json::sax_parse(document.text, &handler);
  return std::move(handler.head);
}

}  // namespace warpwatch
