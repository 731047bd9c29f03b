#pragma once

#include <vector>

namespace warpwatch {

// Every Entry that a source file has added, with `const Registered<Entry> kName({...});`.
template <class Entry>
struct Registered {
  explicit Registered(const Entry& entry) { all().push_back(entry); }

  static std::vector<Entry>& all() {
    static std::vector<Entry> entries;
    return entries;
  }
};

}  // namespace warpwatch
