#include "tuning/table.h"

#include <fmt/format.h>

#include <regex>

#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch::tuning {
namespace {

std::string digits_of(double value) { return fmt::format("{:.4g}", value); }

}  // namespace

std::vector<std::string> cost_names(const std::string& model) {
  const std::regex member(R"(\.(\w+) = (\{?))");
  std::vector<std::string> names;
  std::string group;
  for (std::sregex_iterator each(model.begin(), model.end(), member), end; each != end; ++each) {
    if (each->length(2) > 0) {
      group = each->str(1);
    } else {
      names.push_back(group + "." + each->str(1));
    }
  }
  if (names.size() != kCostCount) {
    throw InputError(fmt::format("Hopper's table has {} costs, and this program was built with {}",
                                 names.size(), kCostCount));
  }
  return names;
}

std::string table_text(const std::vector<std::string>& names, const Costs& costs,
                       const std::string& heading) {
  const auto values = std::bit_cast<CostValues>(costs);
  std::string text = fmt::format("// {}\n", printable(heading));
  std::string last_group;
  for (size_t i = 0; const std::string& name : names) {
    const std::vector<std::string> parts = split(name, '.');
    if (parts[0] != last_group) text += fmt::format("{}.{} = {{\n", i == 0 ? "" : "},\n", parts[0]);
    last_group = parts[0];
    text += fmt::format("  .{} = {},\n", parts[1], digits_of(values.at(i++)));
  }
  return text + "},\n";
}

Costs rounded(const Costs& costs) {
  auto values = std::bit_cast<CostValues>(costs);
  for (double& value : values) value = std::stod(digits_of(value));
  return std::bit_cast<Costs>(values);
}

}  // namespace warpwatch::tuning
