#include "command/model/context.h"

#include <ctime>

namespace warpwatch {

std::optional<double> date_in(const Context& context) {
  const std::string date = setting_in(context, keys::kDate);
  // Google Benchmark has written each of these over the years.
  for (const char* format : {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%m/%d/%y %H:%M:%S",
                             "%Y/%m/%d-%H:%M:%S", "%Y-%m-%d"}) {
    std::tm time{};
    const char* rest = strptime(date.c_str(), format, &time);
    if (rest == nullptr) continue;
    char* zone = nullptr;
    const double fraction = *rest == '.' ? std::strtod(rest, &zone) : 0;
    std::tm offset{};
    strptime(zone != nullptr ? zone : rest, " %z", &offset);
    return static_cast<double>(timegm(&time) - offset.tm_gmtoff) + fraction;
  }
  return std::nullopt;
}

}  // namespace warpwatch
