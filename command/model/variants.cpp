#include "command/model/variants.h"

#include <fmt/format.h>

#include "support/input_error.h"

namespace warpwatch {

Run select_variant(const Run& run, const Pattern& pattern, const std::string& label) {
  Run selected{
      fmt::format("{} of {}", pattern.expression(), run.label), {}, run.warnings, run.damaged};
  bool any = false;
  for (const Process& process : run.processes) {
    Process& part = selected.processes.emplace_back(
        Process{process.context, {}, process.finished, process.lost_records});
    std::map<std::string, std::string> old_names;
    for (const Measurement& each : process.measurements) {
      const auto name = each.name == kWholeProgram ? each.name : pattern.replace(each.name, label);
      if (!name) continue;
      if (const auto [other, is_new] = old_names.try_emplace(*name, each.name); !is_new) {
        throw InputError(fmt::format(
            "'{}' makes one name of {} and {}; match only the part that names the variant",
            pattern.expression(), other->second, each.name));
      }
      Measurement& renamed = part.measurements.emplace_back(each);
      renamed.name = *name;
      renamed.role = Role::kBenchmark;
      renamed.parts = parse_name(*name);
      // A slash within the label does not end the family's name.
      if (const size_t start = name->find(label); start < name->find('/'))
        renamed.parts.family = name->substr(0, name->find('/', start + label.size()));
      any = true;
    }
  }
  if (!any)
    throw InputError(
        fmt::format("'{}' matches no benchmark of {}", pattern.expression(), run.label));
  return selected;
}

}  // namespace warpwatch
