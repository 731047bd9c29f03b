#include "support/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using SteadyClock = std::chrono::steady_clock;

// A child that prints without end must not fill our memory.
constexpr size_t kOutputLimit = size_t{256} << 20;
constexpr size_t kErrorLimit = size_t{64} << 10;

struct Channel {
  FileDescriptor ours, theirs;
};

Channel pipe_from_child() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "pipe2");
  }
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

// A socket, because send() can write to a dead child without raising SIGPIPE.
Channel socket_to_child() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& additions) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!additions.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : additions) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns an errno, or zero.
int spawn(const Command& command, pid_t& program, const posix_spawn_file_actions_t* actions,
          const posix_spawnattr_t* attributes) {
  auto arguments = command.arguments;
  auto environment = environment_with(command.environment);
  return posix_spawnp(&program, arguments.at(0).c_str(), actions, attributes,
                      null_terminated(arguments).data(), null_terminated(environment).data());
}

[[noreturn]] void throw_cannot_run(const Command& command, int error) {
  throw InputError(fmt::format("cannot run {}: {}", command.arguments[0], std::strerror(error)));
}

void append_from(FileDescriptor& source, std::string& text, size_t limit) {
  std::array<char, 65536> buffer;
  const ssize_t count = read(source.get(), buffer.data(), buffer.size());
  if (count > 0) {
    text.append(buffer.data(), count);
    if (text.size() > limit) text.erase(0, limit / 2);
  } else if (count == 0 || errno != EINTR) {
    source = FileDescriptor();
  }
}

Exit exit_of(int status) {
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{WEXITSTATUS(status)};
}

volatile pid_t attached = 0;

// What a terminal sends has reached the program already.
void pass_on(int signal, siginfo_t* from, void* /*context*/) {
  if (attached > 0 && from->si_code != SI_KERNEL) kill(attached, signal);
}

void reap(pid_t process) {
  while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

std::string Command::setting(const std::string& name) const {
  if (environment.contains(name)) return environment.at(name);
  const char* inherited = std::getenv(name.c_str());
  return inherited == nullptr ? "" : inherited;
}

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string Exit::describe() const {
  if (signal == SIGKILL)
    return "was killed by signal 9, as happens when the host runs out of memory";
  return signal != 0 ? fmt::format("was killed by signal {} ({})", signal, strsignal(signal))
                     : fmt::format("exited with status {}", code);
}

Child::Child(const Command& command) {
  start_sentinel();
  try {
    start_program(command);
  } catch (...) {
    kill_group();
    throw;
  }
}

Child::~Child() { kill_group(); }

// The sentinel leads the child's process group and kills it when the lifeline closes. Unlike
// PR_SET_PDEATHSIG, that also reaches the children of a wrapper script.
void Child::start_sentinel() {
  Channel lifeline = socket_to_child();
  sentinel_ = fork();
  if (sentinel_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (sentinel_ == 0) {
    setpgid(0, 0);
    dup2(lifeline.theirs.get(), STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    char byte = 0;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
    }
    kill(0, SIGKILL);
    _exit(0);
  }
  setpgid(sentinel_, sentinel_);
  lifeline_ = std::move(lifeline.ours);
}

void Child::start_program(const Command& command) {
  Channel input = socket_to_child();
  Channel output = pipe_from_child();
  Channel errors = pipe_from_child();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.theirs.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.theirs.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.theirs.get(), STDERR_FILENO);
  if (!command.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, sentinel_);
  started_ = SteadyClock::now();
  const int error = spawn(command, program_, &actions, &attributes);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    program_ = -1;
    throw_cannot_run(command, error);
  }
  input_ = std::move(input.ours);
  output_pipe_ = std::move(output.ours);
  error_pipe_ = std::move(errors.ours);
}

void Child::kill_group() {
  if (sentinel_ < 0) return;
  kill(-sentinel_, SIGKILL);
  if (program_ > 0 && !exit_) {
    kill(program_, SIGKILL);  // It may have left the group.
    reap(program_);
  }
  reap(std::exchange(sentinel_, -1));
}

bool Child::collect_output(int timeout_ms) {
  std::array<pollfd, 2> sources{{{output_pipe_.get(), POLLIN, 0}, {error_pipe_.get(), POLLIN, 0}}};
  if (poll(sources.data(), sources.size(), timeout_ms) <= 0) return false;
  if (sources[0].revents != 0) append_from(output_pipe_, output_, kOutputLimit);
  if (sources[1].revents != 0) append_from(error_pipe_, errors_, kErrorLimit);
  return true;
}

void Child::poll_once() {
  const bool pipes_closed = output_pipe_.get() < 0 && error_pipe_.get() < 0;
  collect_output(pipes_closed ? 1 : 20);
  int status = 0;
  if (waitpid(program_, &status, WNOHANG) != program_) return;
  exit_ = exit_of(status);
  if (before_killing_the_rest) before_killing_the_rest();
  kill_group();
  while (collect_output(0)) {
  }
}

std::optional<Exit> Child::wait(Seconds limit) {
  const auto start = SteadyClock::now();
  while (!exit_ && SteadyClock::now() - start < limit) poll_once();
  return exit_;
}

std::optional<std::string> Child::read_line(Seconds limit) {
  const auto start = SteadyClock::now();
  while (output_.find('\n') == std::string::npos) {
    if (exit_ || SteadyClock::now() - start >= limit) return std::nullopt;
    poll_once();
  }
  std::string line = output_.substr(0, output_.find('\n'));
  output_.erase(0, line.size() + 1);
  return line;
}

void Child::write_line(const std::string& line) {
  const std::string text = line + '\n';
  // A failed write means that the child is gone, which the next read reports.
  if (send(input_.get(), text.data(), text.size(), MSG_NOSIGNAL) < 0) close_input();
}

void Child::close_input() { input_ = FileDescriptor(); }

std::string Child::last_error_line() const { return last_line(errors_); }

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Exit run_attached(const Command& command, const std::function<void()>& meanwhile) {
  pid_t program = 0;
  if (const int error = spawn(command, program, nullptr, nullptr); error != 0)
    throw_cannot_run(command, error);
  attached = program;
  struct sigaction forwarding{};
  forwarding.sa_sigaction = pass_on;
  forwarding.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    sigaction(signal, &forwarding, nullptr);
  int status = 0;
  while (waitpid(program, &status, WNOHANG) == 0) {
    meanwhile();
    poll(nullptr, 0, 10);
  }
  attached = 0;
  return exit_of(status);
}

}  // namespace warpwatch
