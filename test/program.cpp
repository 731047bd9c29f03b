#include "test/program.h"

#include <fstream>
#include <thread>

#include "support/files.h"

namespace warpwatch::test {

Ran run(const Command& command) {
  Child child(command);
  child.close_input();
  const auto exit = child.wait(std::chrono::minutes(4));
  if (!exit) throw std::runtime_error(command.arguments[0] + " hung");
  return {exit->signal != 0 ? 128 + exit->signal : exit->code, child.output(), child.errors()};
}

std::string built(const std::string& path) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / path;
}

std::filesystem::path source(const std::string& path) {
  return std::filesystem::path(WARPWATCH_SOURCE_DIR) / path;
}

std::string read(const std::filesystem::path& path) { return read_text(path, size_t{1} << 30); }

bool ends(pid_t process) {
  for (int attempt = 0; attempt < 1000; ++attempt) {
    std::string status;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
    if (status.empty() || status.find(") Z ") != std::string::npos) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace warpwatch::test
