#include "command/running/machine_check.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "command/running/toolkit.h"
#include "command/running/tracing.h"
#include "support/input_error.h"
#include "support/symbols.h"

namespace warpwatch {
namespace {

using Level = Finding::Level;

void check_driver(MachineCheck& check) {
  int version = 0;
  int count = 0;
  if (!call_driver("cuDriverGetVersion", &version)) {
    check.findings.push_back({Level::kWarning,
                              "there is no NVIDIA driver, so nothing can be measured here; "
                              "compare, report and diff need none",
                              "install the driver, or start the container with its GPUs"});
  } else if (!call_driver("cuInit", 0U) || !call_driver("cuDeviceGetCount", &count) || count == 0) {
    check.findings.push_back({Level::kWarning, "the driver has no GPU that it can use",
                              "see what nvidia-smi says, and check CUDA_VISIBLE_DEVICES"});
  }
  for (int device = 0; device < count; ++device) {
    std::array<char, 256> name{};
    call_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device);
    check.findings.push_back(
        {Level::kFine, fmt::format("GPU {} is {}, with a driver for CUDA up to {}", device,
                                   name.data(), format_cuda_version(version))});
  }
  check.has_gpu = count > 0;
}

void check_cards(std::vector<Finding>& findings) {
  const auto cards = Nvml::all();
  for (const auto& card : cards) {
    Environment known;
    if (const auto others = card->other_processes(0, false))
      known[keys::kOtherProcesses] = fmt::to_string(*others);
    if (const auto reasons = card->throttling())
      known[keys::kThrottling] = reasons->empty() ? kNotInUse : *reasons;
    if (const auto is_on = card->persistence()) known["persistence_mode"] = *is_on ? "on" : "off";
    if (const auto is_on = card->mig()) known["mig"] = *is_on ? "on" : "off";
    for (Finding& each : diagnose(known)) {
      if (cards.size() > 1 && each.level == Level::kFine) continue;
      if (cards.size() > 1)
        each.text = fmt::format("{}: {}", card->uuid().value_or("a GPU"), each.text);
      findings.push_back(each);
    }
  }
}

void check_tracer(std::vector<Finding>& findings) try {
  const std::filesystem::path tracer = find_tracer();
  findings.push_back({Level::kFine, "the tracer is " + tracer.string()});
  // The loader's folders, the toolkit's, and NVIDIA's wheels beside ours.
  const std::filesystem::path wheels = tracer.parent_path().parent_path().parent_path() / "nvidia";
  for (const std::filesystem::path& folder : std::vector<std::filesystem::path>{
           "", "/usr/local/cuda/lib64", "/usr/local/cuda/extras/CUPTI/lib64", wheels / "cu13/lib",
           wheels / "cuda_cupti/lib"}) {
    for (const char* name : {"libcupti.so.13", "libcupti.so.12"}) {
      if (find_symbol((folder / name).c_str(), "cuptiSubscribe") != nullptr)
        return findings.push_back(
            {Level::kFine, (folder / name).string() + " is there, for traces and kernels' times"});
    }
  }
  findings.push_back(
      {Level::kNote,
       "no CUPTI was found, so only a program that brings one, as PyTorch does, can be traced",
       "put the toolkit's libcupti.so on LD_LIBRARY_PATH"});
} catch (const InputError& error) {
  findings.push_back({Level::kWarning, error.what(),
                      "install the wheel, or build on a machine with the CUDA toolkit"});
}

bool are_counters_restricted() {
  std::ifstream settings("/proc/driver/nvidia/params");
  for (std::string line; std::getline(settings, line);) {
    if (line == "RmProfilingAdminOnly: 1") return geteuid() != 0;
  }
  return false;
}

void check_programs(std::vector<Finding>& findings) {
  for (const auto& [name, use, source] :
       {std::array{"git", "gate --base-rev and bisect", "git"},
        {"cuobjdump", "diff", "the CUDA toolkit, or conda-forge's cuda-cuobjdump"},
        {"ncu", "causes from the GPU's counters", "Nsight Compute"}}) {
    const std::string path = toolkit_program(name);
    findings.push_back(path.empty()
                           ? Finding{Level::kNote, fmt::format("there is no {}, for {}", name, use),
                                     fmt::format("install {}", source)}
                           : Finding{Level::kFine, fmt::format("{} is there, for {}", path, use)});
  }
  if (are_counters_restricted())
    findings.push_back({Level::kNote, "the GPU's counters are for administrators only",
                        "load the driver with NVreg_RestrictProfilingToAdminUsers=0"});
}

}  // namespace

MachineCheck check_machine() {
  MachineCheck check;
  check_driver(check);
  check_cards(check.findings);
  check_tracer(check.findings);
  check_programs(check.findings);
  return check;
}

}  // namespace warpwatch
