#include "command/running/tracing.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "command/formats/json_text.h"
#include "command/formats/trace_results.h"
#include "schema/trace.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTracer = "libwarpwatch-trace.so";
constexpr const char* kInjection = "CUDA_INJECTION64_PATH";

fs::path find_tracer() {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {here, here.parent_path() / "lib" / "warpwatch"}) {
    if (fs::exists(folder / kTracer)) return folder / kTracer;
  }
  throw InputError(
      fmt::format("there is no {} beside this program or in ../lib/warpwatch; it is built where "
                  "the CUDA toolkit has CUPTI",
                  kTracer));
}

std::string setting_for(const Command& command, const char* name) {
  if (command.environment.contains(name)) return command.environment.at(name);
  const char* inherited = std::getenv(name);
  return inherited == nullptr ? "" : inherited;
}

class TraceLauncher final : public Launcher {
 public:
  TraceLauncher(Task task, std::string range) : task_(std::move(task)), range_(std::move(range)) {
    listed = {kTraceTotal};
  }

  [[nodiscard]] bool can_select() const override { return false; }

  Launched launch(const std::optional<Names>& /*names*/) override {
    const TracedRun run(task_.command, range_);
    Child child(run.command());
    child.before_killing_the_rest = [&] { run.stop_the_rest(); };
    const Ending ending = await(child, task_.patience.timeout, [&] { return run.progress(); });
    Launched launched{.ending = ending.words, .sound = ending.is_good()};
    // A part of a run is no measure of it.
    if (!launched.sound) return launched;
    launched.take(run.results(true), task_);
    if (launched.process.finished) return launched;
    return {.ending = launched.process.setting(keys::kWarnings), .sound = false};
  }

 private:
  Task task_;
  std::string range_;
};

}  // namespace

TracedRun::TracedRun(Command command, std::string range)
    : command_(std::move(command)), range_(std::move(range)) {
  if (const std::string other = setting_for(command_, kInjection); !other.empty())
    throw InputError(
        fmt::format("cannot trace: another profiler is attached ({}={})", kInjection, other));
  fs::path tracer = find_tracer();
  // The loader splits its list at these.
  if (tracer.string().find_first_of(" :") != std::string::npos) {
    fs::create_symlink(tracer, folder_.path() / kTracer);
    tracer = folder_.path() / kTracer;
  }
  const std::string preloaded = setting_for(command_, "LD_PRELOAD");
  command_.environment["LD_PRELOAD"] = tracer.string() + (preloaded.empty() ? "" : ":" + preloaded);
  command_.environment[kInjection] = tracer;
  command_.environment[kTraceFolderVariable] = fs::absolute(folder_.path());
  const fs::path roster = fs::absolute(folder_.path() / "roster");
  // Written whole, as a page that finds the disk full would crash the program.
  replace_file(roster, std::string(sizeof(Roster), '\0'));
  roster_.reset(Roster::map(roster.c_str()));
  if (!roster_)
    throw InputError(
        fmt::format("cannot map {} into memory; set TMPDIR to a local folder", roster.string()));
  command_.environment[kTraceRosterVariable] = roster;
  if (range_.empty()) return;
  command_.environment["NVTX_INJECTION64_PATH"] = tracer;
  command_.environment[kTraceRangeVariable] = range_;
}

uint64_t TracedRun::progress() const {
  return fs::last_write_time(folder_.path()).time_since_epoch().count();
}

void TracedRun::stop_the_rest() const {
  roster_->prepare_to_stop([](pid_t /*process*/) { return true; });
}

Json TracedRun::results(bool ended_well) const {
  std::vector<Json> files(roster_->members().size());
  for (size_t place = 0; place < files.size(); ++place) {
    const fs::path file = folder_.path() / fmt::format("{}.json", place);
    if (fs::exists(file)) files[place] = Json::parse(read_text(file, kMostFileBytes));
  }
  return trace_results(
      *roster_, files,
      {{keys::kDate, fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr)))},
       {keys::kHostName, host_name()},
       {keys::kExecutable, command_.arguments.at(0)}},
      range_, ended_well);
}

std::unique_ptr<Launcher> make_launcher(const Task& task, const Tracing& tracing) {
  return tracing.on ? std::make_unique<TraceLauncher>(task, tracing.range) : make_launcher(task);
}

}  // namespace warpwatch
