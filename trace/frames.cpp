#include "trace/frames.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <vector>

#include "support/symbols.h"
#include "support/text.h"

namespace warpwatch::trace {
namespace {

template <class Item>
std::vector<Item> read_items(std::ifstream& file, uint64_t offset, uint64_t count) {
  std::vector<Item> items(count);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()),
            static_cast<std::streamsize>(count * sizeof(Item)));
  return file ? items : std::vector<Item>();
}

// From the file's own table, as dladdr knows only what is exported, which for a program is nothing.
std::string symbol_in(const char* path, uint64_t address) {
  constexpr uint64_t kSymbolsAtOnce = 8192;
  std::ifstream file(path, std::ios::binary);
  const auto header = read_items<Elf64_Ehdr>(file, 0, 1);
  if (header.empty()) return "";
  const auto sections = read_items<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum);
  for (const Elf64_Shdr& table : sections) {
    if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
        table.sh_link >= sections.size())
      continue;
    const uint64_t count = table.sh_size / sizeof(Elf64_Sym);
    for (uint64_t first = 0; first < count && file; first += kSymbolsAtOnce) {
      for (const Elf64_Sym& each :
           read_items<Elf64_Sym>(file, table.sh_offset + first * sizeof(Elf64_Sym),
                                 std::min(kSymbolsAtOnce, count - first))) {
        if (ELF64_ST_TYPE(each.st_info) != STT_FUNC || address - each.st_value >= each.st_size)
          continue;
        std::string name;
        file.seekg(static_cast<std::streamoff>(sections[table.sh_link].sh_offset + each.st_name));
        std::getline(file, name, '\0');
        return name;
      }
    }
  }
  return "";
}

// Without its return type, template arguments, parameters, and all but its last two scopes. A
// lambda is the function that it is in, and the standard library's are empty.
std::string brief_function(const std::string& signature) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  std::string name;
  int depth = 0;
  for (size_t i = 0; i < signature.size(); ++i) {
    const char letter = signature[i];
    if (signature.compare(i, kAnonymous.size(), kAnonymous) == 0) {
      i += kAnonymous.size() - 1;
    } else if (letter == '<' || letter == '>') {
      depth += letter == '<' ? 1 : -1;
    } else if (depth == 0 && (letter == '(' || letter == '.' || letter == '[' || letter == '{')) {
      break;
    } else if (depth == 0) {
      name += letter;
      if (letter == ' ') name.clear();
    }
  }
  if (name.ends_with("::")) name.resize(name.size() - 2);
  if (name.starts_with("std::")) return "";
  const size_t last = name.rfind("::");
  const size_t before = last == std::string::npos || last == 0 ? last : name.rfind("::", last - 1);
  return before == std::string::npos ? name : name.substr(before + 2);
}

// Empty for the tracer and NVIDIA's libraries, even the runtime that is linked into the program.
std::string function_at(void* frame) {
  Dl_info place{};
  link_map* library = nullptr;
  if (dladdr1(frame, &place, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) return "";
  const std::string file = std::filesystem::path(library->l_name).filename();
  if (file.starts_with("libcu") || file.starts_with("libwarpwatch-trace") ||
      file.starts_with("libffi"))
    return "";
  // A return address can be just past its function's end.
  const std::string name =
      brief_function(demangle(symbol_in(file.empty() ? "/proc/self/exe" : library->l_name,
                                        reinterpret_cast<uintptr_t>(frame) - 1 - library->l_addr)));
  const bool is_runtime = name.starts_with("libcudart") || name.starts_with("__cuda") ||
                          name.starts_with("cudart::") || name.starts_with("__device_stub") ||
                          (name.starts_with("cuda") && std::isupper(name[4]) != 0);
  return is_runtime ? "" : name;
}

}  // namespace

std::string calling_function(std::span<void* const> frames) {
  static auto* const known = new std::map<void*, std::string>();
  for (void* frame : frames) {
    const auto [place, is_new] = known->try_emplace(frame);
    if (is_new) place->second = function_at(frame);
    if (!place->second.empty()) return place->second;
  }
  return "";
}

// A framework calls CUDA without Python's lock, and taking it here could deadlock. These two need
// none: faulthandler calls them in a signal handler.
std::string python_line() {
  static const auto state_of_thread =
      reinterpret_cast<void* (*)()>(dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState"));
  static const auto dump_traceback =
      reinterpret_cast<void (*)(int, void*)>(dlsym(RTLD_DEFAULT, "_Py_DumpTraceback"));
  static const auto is_running =
      reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "Py_IsInitialized"));
  if (state_of_thread == nullptr || dump_traceback == nullptr || is_running == nullptr ||
      is_running() == 0)
    return "";
  void* thread = state_of_thread();
  const int file = thread == nullptr ? -1 : memfd_create("traceback", MFD_CLOEXEC);
  if (file < 0) return "";
  dump_traceback(file, thread);
  std::string text(size_t{1} << 14, '\0');
  text.resize(std::max<ssize_t>(pread(file, text.data(), text.size(), 0), 0));
  close(file);
  std::string found;
  // Each reads: File "PATH", line NUMBER in FUNCTION
  constexpr std::string_view kBetween = "\", line ";
  for (const std::string& line : split(text, '\n')) {
    const size_t path_end = line.rfind(kBetween);
    if (path_end == std::string::npos) continue;
    const size_t file_start = line.find_last_of("/\"", path_end - 1) + 1;
    const size_t number = path_end + kBetween.size();
    const bool is_installed =
        line.find("-packages/") < path_end || line.find("/lib/python3") < path_end;
    if (found.empty() || !is_installed) {
      found = line.substr(file_start, path_end - file_start) + ":" +
              line.substr(number, line.find(' ', number) - number);
    }
    if (!is_installed) break;
  }
  return found;
}

}  // namespace warpwatch::trace
