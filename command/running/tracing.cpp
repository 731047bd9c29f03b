#include "command/running/tracing.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <csignal>

#include "command/formats/json_text.h"
#include "command/formats/trace_results.h"
#include "command/running/library_paths.h"
#include "schema/trace.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTracer = "libwarpwatch-trace.so";
constexpr const char* kInjection = "CUDA_INJECTION64_PATH";
constexpr const char* kNvtxInjection = "NVTX_INJECTION64_PATH";

class TraceLauncher final : public Launcher {
 public:
  TraceLauncher(Task task, Tracing tracing) : task_(std::move(task)), tracing_(std::move(tracing)) {
    listed = {kTraceTotal};
  }

  [[nodiscard]] bool can_select() const override { return false; }

  Launched launch(const std::optional<Names>& /*names*/) override {
    Launched launched;
    Json results = trace_once(std::nullopt, launched);
    if (launched.sound && !tracing_.device_only) add_light_process(results, launched);
    // A part of a run is no measure of it.
    if (launched.sound) launched.take(results, task_);
    return launched;
  }

 private:
  // Null if the process was not sound.
  Json trace_once(const LightOn& light, Launched& launched) {
    task_.await_idle_cards();
    TracedRun run(task_.command, tracing_.ranges, light);
    Child child(run.command());
    child.before_killing_the_rest = [&] { run.stop_the_rest(); };
    const auto progress = [&] {
      run.watch_cards();
      return run.progress();
    };
    const Ending ending =
        await(child, task_.patience.timeout,
              {.progress = progress, .how_far = [&] { return last_words(child); }});
    launched = {.ending = ending.words, .sound = ending.is_good()};
    if (!launched.sound) return nullptr;
    Json results = run.results(true);
    if (results[keys::kFinished] == true) return results;
    launched = {.ending = results[keys::kContext].value(keys::kWarnings, ""), .sound = false};
    return nullptr;
  }

  void add_light_process(Json& results, Launched& launched) {
    Json& rows = results[keys::kRows];
    const CallCounts& calls = (*tracing_.calls)[this] = calls_in(rows);
    if (!records_may_slow(rows)) return add_light_times(Json(rows), rows);
    // If the other side makes these calls too, the records' cost cancels.
    const auto is_twin = [&](const auto& each) {
      return each.first != this && each.second == calls;
    };
    if (std::ranges::any_of(*tracing_.calls, is_twin)) return;
    Json& context = results[keys::kContext];
    const Json light = trace_once(context.value(keys::kGpuUuid, ""), launched);
    if (!launched.sound) return;
    const Json& its = light[keys::kContext];
    if (its.value(keys::kOtherProcesses, "0") == context.value(keys::kOtherProcesses, "0") &&
        !its.contains(keys::kTraceLostRecords))
      add_light_times(light[keys::kRows], rows);
  }

  Task task_;
  Tracing tracing_;
};

}  // namespace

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

TracedRun::TracedRun(Command command, std::vector<std::string> ranges, LightOn light)
    : asked_(std::move(command)),
      command_(asked_),
      ranges_(std::move(ranges)),
      light_(std::move(light)) {
  if (const std::string other = command_.setting(kInjection); !other.empty())
    throw InputError(
        fmt::format("cannot trace: another profiler is attached ({}={})", kInjection, other));
  command_.environment = preloading(find_tracer(), asked_, fs::absolute(folder_.path()));
  const std::string tracer = split(command_.setting("LD_PRELOAD"), ':').at(0);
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
  if (light_) command_.environment[kTraceLightVariable] = "1";
  look_at_cards();
  // Without a choice of ranges, they only say where a call comes from.
  if (!ranges_.empty() || command_.setting(kNvtxInjection).empty())
    command_.environment[kNvtxInjection] = tracer;
  if (!ranges_.empty())
    command_.environment[kTraceRangeVariable] = fmt::to_string(fmt::join(ranges_, "\n"));
}

void TracedRun::look_at_cards() {
  unsigned ours = 0;
  uint64_t calls = 0;
  for (const Member& member : roster_->members()) {
    // Until it has been waited for, as it keeps its context while it exits.
    if (member.process > 0 && (kill(member.process, 0) == 0 || errno == EPERM)) ++ours;
    calls += member.tallies.at(roster_->part_of(member)).calls;
  }
  const bool has_worked = std::exchange(calls_seen_, calls) < calls;
  cards_.look(ours, has_worked && ours > 0);
}

void TracedRun::watch_cards() {
  if (cards_.is_due()) look_at_cards();
}

uint64_t TracedRun::progress() const {
  uint64_t calls = 0;
  for (const Member& member : roster_->members()) calls += member.calls();
  return calls + fs::last_write_time(folder_.path()).time_since_epoch().count();
}

void TracedRun::stop_the_rest() const {
  roster_->prepare_to_stop([](pid_t /*process*/) { return true; });
}

Json TracedRun::results(bool ended_well) {
  look_at_cards();
  std::vector<Json> files(roster_->members().size());
  for (size_t place = 0; place < files.size(); ++place) {
    const fs::path file = folder_.path() / fmt::format("{}.json", place);
    if (fs::exists(file)) files[place] = Json::parse(read_text(file, kMostFileBytes));
  }
  Json results =
      trace_results(*roster_, files,
                    {{keys::kDate, fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr)))},
                     {keys::kHostName, host_name()},
                     {keys::kExecutable, command_.arguments.at(0)}},
                    ranges_, ended_well, light_.has_value());
  Json& context = results[keys::kContext];
  context.update(cards_.describe(light_.value_or(context.value(keys::kGpuUuid, ""))));
  if (context.value(keys::kOtherProcesses, "0") != "0") {
    const std::string earlier = context.value(keys::kWarnings, "");
    context[keys::kWarnings] =
        earlier + (earlier.empty() ? "" : "; ") + "other processes were on the GPU";
  }
  // A process that crashed may not have saved all that it loaded.
  if (results[keys::kFinished] == true && !light_) require_libraries_loaded(asked_, files);
  return results;
}

std::unique_ptr<Launcher> make_launcher(const Task& task, const Tracing& tracing) {
  return tracing.on ? std::make_unique<TraceLauncher>(task, tracing) : make_launcher(task);
}

}  // namespace warpwatch
