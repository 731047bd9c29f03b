#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace warpwatch {

// Memory of its own, since what malloc hands out depends on what the process did before.
class Pages {
 public:
  explicit Pages(size_t bytes)
      : bytes_(bytes),
        start_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (start_ == MAP_FAILED) throw std::bad_alloc();
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { munmap(start_, bytes_); }

  // Every cache line once.
  void touch() const {
    auto* bytes = static_cast<volatile char*>(start_);
    for (size_t at = 0; at < bytes_; at += 64) bytes[at] = static_cast<char>(bytes[at] + 1);
  }

 private:
  size_t bytes_;
  void* start_;
};

}  // namespace warpwatch
