#include "command/running/disassembler.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <ranges>

#include "schema/machine_code.h"
#include "support/child.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// Of an operation such as LDG.E.U16.CONSTANT.
int bytes_of(const std::vector<std::string>& operation) {
  static const std::map<std::string, int> widths{{"U8", 1}, {"S8", 1},   {"U16", 2}, {"S16", 2},
                                                 {"64", 8}, {"128", 16}, {"256", 32}};
  const auto width =
      std::ranges::find_if(operation, [](auto& part) { return widths.contains(part); });
  return width == operation.end() ? 4 : widths.at(*width);
}

int commonest_width(const std::map<int, int>& bytes_by_width) {
  const auto most =
      std::ranges::max_element(bytes_by_width, {}, [](auto& each) { return each.second; });
  return most == bytes_by_width.end() ? 0 : most->first;
}

struct Function {
  std::vector<uint64_t> words;
  std::map<int, int> loads, stores;

  // As in:  /*0040*/ @P0 STG.E desc[UR4][R2.64], R5 ;  /* 0x0000000502007986 */
  // The second half of the encoding has a line of its own.
  void add(std::string_view line) {
    const size_t encoding = line.rfind("/* 0x");
    if (encoding == std::string_view::npos) return;
    std::from_chars(line.data() + encoding + 5, line.data() + line.size(), words.emplace_back(),
                    16);
    const size_t address_end = line.find("*/");
    if (address_end > encoding) return;
    std::string_view text = trim(line.substr(address_end + 2));
    if (text.starts_with('@')) text = trim(text.substr(std::min(text.find(' '), text.size())));
    const auto operation = split(text.substr(0, text.find(' ')), '.');
    const std::string& kind = operation.at(0);
    const int bytes = bytes_of(operation);
    if (kind == "LDG" || kind == "LD" || kind == "LDGSTS") loads[bytes] += bytes;
    if (kind == "STG" || kind == "ST") stores[bytes] += bytes;
  }
};

// Empty if it cannot be had.
std::string listing_of(const std::filesystem::path& program) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(program, ignored)) return "";
  for (const char* tool : {"cuobjdump", "/usr/local/cuda/bin/cuobjdump"}) {
    try {
      Child child({{tool, "-sass", std::filesystem::absolute(program)}});
      child.wait(std::chrono::seconds(30));
      return child.output();
    } catch (const InputError&) {
      continue;
    }
  }
  return "";
}

}  // namespace

std::map<std::string, AccessWidths> widths_in_listing(std::string_view listing) {
  std::vector<Function> functions;
  for (const auto range : std::views::split(listing, '\n')) {
    const std::string_view line(range.begin(), range.end());
    if (trim(line).starts_with("Function :")) functions.emplace_back();
    if (!functions.empty()) functions.back().add(line);
  }
  std::map<std::string, AccessWidths> widths;
  for (const auto& [words, loads, stores] : functions)
    widths[hash_of_code(words)] = {commonest_width(loads), commonest_width(stores)};
  return widths;
}

std::optional<AccessWidths> Disassembler::operator()(const Run& run, const std::string& code_hash) {
  for (const std::string& program : run.settings(keys::kExecutable)) {
    const auto [known, is_new] = by_program_.try_emplace(program);
    if (is_new) known->second = widths_in_listing(listing_of(program));
    if (known->second.contains(code_hash)) return known->second[code_hash];
  }
  return std::nullopt;
}

}  // namespace warpwatch
