#include "command/diff/binaries.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <fstream>

#include "command/running/launcher.h"
#include "command/running/toolkit.h"
#include "schema/machine_code.h"
#include "support/elf.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/symbols.h"

namespace warpwatch {
namespace {

namespace fs = std::filesystem;
namespace mapping = boost::interprocess;

constexpr std::string_view kFatBinaryMagic = "\x50\xED\x55\xBA";
// cuobjdump holds all that it is given in memory, three times over.
constexpr size_t kMostBytesAtOnce = size_t{8} << 20;

class MappedFile {
 public:
  explicit MappedFile(const fs::path& path) try
      : region_(mapping::file_mapping(path.c_str(), mapping::read_only), mapping::read_only) {
  } catch (const mapping::interprocess_exception& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }

  [[nodiscard]] std::string_view bytes() const {
    return {static_cast<const char*>(region_.get_address()), region_.get_size()};
  }
  // They are read again if they are needed.
  void drop_pages() const { madvise(region_.get_address(), region_.get_size(), MADV_DONTNEED); }

 private:
  mapping::mapped_region region_;
};

class BinaryReader {
 public:
  BuiltKernels kernels;
  std::vector<std::string> only_ptx;

  void add_file(const fs::path& path) {
    if (fs::file_size(path) == 0) return;
    source_ = path;
    const size_t cubins_before = cubins_;
    const MappedFile file(path);
    const std::string_view bytes = file.bytes();
    bool has_device_code = false;
    try {
      if (bytes.starts_with(ELFMAG) && read_at<char>(bytes, EI_CLASS) == ELFCLASS64) {
        has_device_code = add_elf(file);
      } else if (bytes.starts_with(kFatBinaryMagic)) {
        has_device_code = add_fat_binaries(file, bytes);
      } else if (bytes.starts_with("!<arch>\n")) {
        extract(path);
      }
    } catch (const std::out_of_range&) {
      throw InputError(path.string() + " is damaged, or cut short");
    }
    if (has_device_code && cubins_ == cubins_before) only_ptx.push_back(path);
  }

 private:
  bool add_elf(const MappedFile& file) {
    const ElfImage elf(file.bytes());
    if (elf.header().e_machine == EM_CUDA) {
      add_cubin(file.bytes());
      return true;
    }
    std::map<std::string_view, Elf64_Shdr> sections;
    for (size_t i = 0; i < elf.sections(); ++i) sections[elf.name(elf.section(i))] = elf.section(i);
    // The second is what the first was linked from, if there are both.
    for (const char* name : {".nv_fatbin", "__nv_relfatbin"}) {
      if (sections.contains(name) && sections[name].sh_type != SHT_NOBITS)
        return add_fat_binaries(file, elf.content(sections[name]));
    }
    return false;
  }

  // They lie one after another, a source file to each.
  bool add_fat_binaries(const MappedFile& file, std::string_view all) {
    constexpr size_t kHeaderBytes = 16;
    const TemporaryFolder folder;
    const fs::path batch = folder.path() / "batch.fatbin";
    while (all.find_first_not_of('\0') != std::string_view::npos) {
      std::ofstream out(batch, std::ios::binary);
      for (size_t size = 0; size < kMostBytesAtOnce;) {
        all.remove_prefix(std::min(all.find_first_not_of('\0'), all.size()));
        if (all.empty()) break;
        const auto content = read_at<uint64_t>(all, 8);
        if (!all.starts_with(kFatBinaryMagic) || content > all.size() - kHeaderBytes)
          throw std::out_of_range("fatbin");
        out << all.substr(0, kHeaderBytes + content);
        all.remove_prefix(kHeaderBytes + content);
        size += kHeaderBytes + content;
      }
      if (!out.flush()) throw InputError("cannot write " + batch.string());
      file.drop_pages();
      extract(batch);
    }
    return true;
  }

  void extract(const fs::path& path) {
    const std::string program = toolkit_program("cuobjdump");
    if (program.empty())
      throw InputError(fmt::format(
          "reading {} needs cuobjdump, from the CUDA toolkit or conda-forge's cuda-cuobjdump",
          source_));
    const TemporaryFolder folder;
    Child child({{program, "-xelf", "all", fs::absolute(path)}, {}, folder.path()});
    const Ending ending = await(child, Child::Seconds(INFINITY));
    if (!ending.is_good() && ending.words.find("does not contain device code") == std::string::npos)
      throw InputError(fmt::format("cuobjdump cannot read {}: {}", source_, ending.words));
    for (const fs::path& cubin : fs::directory_iterator(folder.path()))
      add_cubin(MappedFile(cubin).bytes());
  }

  void add_cubin(std::string_view image) {
    const int architecture = architecture_of_cubin(image);
    if (architecture == 0) throw std::out_of_range("cubin");
    ++cubins_;
    for (const auto& [symbol, code] : kernels_in_cubin(image)) {
      const std::string name = demangle(symbol);
      kernels[architecture][{name, code.hash}] = {.name = name,
                                                  .block = {static_cast<unsigned>(code.threads)},
                                                  .registers = code.registers,
                                                  .shared_bytes = code.shared_bytes,
                                                  .local_bytes = code.local_bytes,
                                                  .code_hash = code.hash,
                                                  .instructions = code.instructions};
    }
  }

  std::string source_;
  size_t cubins_ = 0;
};

}  // namespace

BuiltKernels kernels_at(const fs::path& path, std::vector<std::string>* warnings) {
  if (!fs::is_directory(path) && !fs::is_regular_file(path))
    throw InputError(fmt::format("there is no file or folder {}", path.string()));
  BinaryReader reader;
  if (fs::is_directory(path)) {
    // A library comes under several names.
    std::set<fs::path> files;
    for (fs::recursive_directory_iterator each(path); each != end(each); ++each) {
      // CMake's own trial programs.
      if (each->path().filename() == "CompilerIdCUDA") each.disable_recursion_pending();
      if (each->is_regular_file()) files.insert(fs::canonical(*each));
    }
    for (const fs::path& file : files) reader.add_file(file);
  } else {
    reader.add_file(path);
  }
  if (!reader.only_ptx.empty() && reader.kernels.empty())
    throw InputError(reader.only_ptx[0] +
                     " has no machine code, only PTX or no kernel; build it for a real "
                     "architecture, such as -arch=sm_90");
  if (reader.kernels.empty()) throw InputError(path.string() + " has no CUDA kernels");
  for (const std::string& file : reader.only_ptx) {
    if (warnings != nullptr)
      warnings->push_back(file + " has no machine code, so its kernels are not compared");
  }
  return std::move(reader.kernels);
}

InstructionMix ProgramCode::operator()(const Run& run, const std::string& code_hash) {
  for (const std::string& program : run.settings(keys::kExecutable)) {
    const auto [known, is_new] = by_program_.try_emplace(program);
    try {
      for (const auto& [architecture, kernels] :
           is_new&& fs::is_regular_file(program) ? kernels_at(program) : BuiltKernels()) {
        for (const auto& [key, kernel] : kernels)
          known->second[kernel.code_hash] = kernel.instructions;
      }
    } catch (const InputError&) {
      continue;
    } catch (const fs::filesystem_error&) {
      continue;
    }
    if (known->second.contains(code_hash)) return known->second[code_hash];
  }
  return {};
}

}  // namespace warpwatch
