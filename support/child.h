#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace warpwatch {

struct Command {
  std::vector<std::string> arguments;              // The first is the program, looked up on PATH.
  std::map<std::string, std::string> environment;  // Added to ours.
  std::string folder = {};                         // In which a Child starts; empty for ours.

  // The value that the program gets for a variable; empty if none.
  [[nodiscard]] std::string setting(const std::string& name) const;
};

struct Exit {
  int code = 0;
  int signal = 0;

  [[nodiscard]] bool succeeded() const { return code == 0 && signal == 0; }
  [[nodiscard]] std::string describe() const;
};

class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor = -1) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor();

  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

// A program run without a shell. It and whatever it starts are killed when this object goes, and
// also when this process dies, by whatever signal.
class Child {
 public:
  using Seconds = std::chrono::duration<double>;

  // Throws InputError if the program cannot be started.
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Collects output until the child ends; empty if it still runs after `limit`.
  std::optional<Exit> wait(Seconds limit);
  // Takes a line of standard output; empty if the child ends or `limit` passes first.
  std::optional<std::string> read_line(Seconds limit);
  void write_line(const std::string& line);
  void close_input();

  [[nodiscard]] const std::string& output() const { return output_; }
  [[nodiscard]] const std::string& errors() const { return errors_; }
  [[nodiscard]] std::string last_error_line() const;
  [[nodiscard]] std::chrono::steady_clock::time_point started() const { return started_; }

  // Called once the program has ended, while what it started still runs.
  std::function<void()> before_killing_the_rest;

 private:
  void start_sentinel();
  void start_program(const Command& command);
  void poll_once();
  bool collect_output(int timeout_ms);
  void kill_group();

  pid_t sentinel_ = -1;
  pid_t program_ = -1;
  FileDescriptor lifeline_, input_, output_pipe_, error_pipe_;
  std::string output_, errors_;
  std::optional<Exit> exit_;
  std::chrono::steady_clock::time_point started_;
};

std::string host_name();

// With this process's terminal and standard streams. A signal to end that is sent to this process
// is passed on. Throws InputError if the program cannot be started.
Exit run_attached(const Command& command, const std::function<void()>& meanwhile);

}  // namespace warpwatch
