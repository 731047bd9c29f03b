#include "command/revisions/files_read.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>

namespace warpwatch {

FilesRead::FilesRead(const std::filesystem::path& top, const Paths& folders)
    : events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  for (const std::filesystem::path& folder : folders) {
    const int watch = inotify_add_watch(events_.get(), (top / folder).c_str(), IN_CLOSE_NOWRITE);
    if (watch >= 0) folders_[watch] = folder;
    is_whole_ &= watch >= 0 || errno == ENOENT;
  }
}

std::optional<Paths> FilesRead::take() {
  Paths files;
  alignas(inotify_event) std::array<char, 1 << 16> buffer;
  for (ssize_t size = 0; (size = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + size;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(next);
      next += sizeof event + event.len;
      is_whole_ &= (event.mask & IN_Q_OVERFLOW) == 0;
      if (event.len == 0 || (event.mask & IN_ISDIR) != 0) continue;
      const std::filesystem::path& folder = folders_[event.wd];
      const std::string name = event.name;
      files.insert(folder.filename() == "__pycache__"
                       ? folder.parent_path() / (name.substr(0, name.find('.')) + ".py")
                       : folder / name);
    }
  }
  return is_whole_ ? std::optional(files) : std::nullopt;
}

}  // namespace warpwatch
