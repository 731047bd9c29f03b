#include "schema/machine_code.h"

#include <fmt/format.h>

#include <bit>

#include "support/elf.h"

namespace warpwatch {
namespace {

using KernelsBySymbol = std::map<std::string, KernelCode>;

constexpr std::string_view kCodeSection = ".text.";

class Cubin {
 public:
  explicit Cubin(std::string_view image) : elf_(image) {}

  [[nodiscard]] int architecture() const {
    constexpr int kVersionOfCuda13 = 8;
    const Elf64_Ehdr& header = elf_.header();
    if (header.e_machine != EM_CUDA || elf_.name(elf_.section(elf_.sections() - 1)).empty())
      return 0;
    return static_cast<uint8_t>(header.e_flags >>
                                (header.e_ident[EI_ABIVERSION] < kVersionOfCuda13 ? 0 : 8));
  }

  [[nodiscard]] KernelsBySymbol kernels() const {
    KernelsBySymbol found;
    const int target = architecture();
    for (size_t i = 0; i < elf_.sections(); ++i) {
      const Elf64_Shdr each = elf_.section(i);
      const std::string_view name = elf_.name(each);
      const std::string_view code = name.starts_with(kCodeSection) ? elf_.content(each) : "";
      if (code.size() < sizeof(uint64_t)) continue;
      std::vector<uint64_t> words(code.size() / sizeof(uint64_t));
      std::memcpy(words.data(), code.data(), words.size() * sizeof(uint64_t));
      found[std::string(name.substr(kCodeSection.size()))] = {
          .hash = hash_of_code(words), .instructions = mix_of_code(words, target)};
    }
    for (size_t i = 0; i < elf_.sections(); ++i) {
      const Elf64_Shdr each = elf_.section(i);
      const std::string_view name = elf_.name(each);
      if (each.sh_type == SHT_SYMTAB) add_subroutines(each, found);
      if (name.starts_with(".nv.info")) add_attributes(each, found);
      if (KernelCode* kernel = owner_of(name, ".nv.shared.", found))
        kernel->shared_bytes = static_cast<int>(each.sh_size & INT32_MAX);
    }
    return found;
  }

 private:
  static KernelCode* owner_of(std::string_view name, std::string_view prefix,
                              KernelsBySymbol& found) {
    if (!name.starts_with(prefix)) return nullptr;
    const auto kernel = found.find(std::string(name.substr(prefix.size())));
    return kernel == found.end() ? nullptr : &kernel->second;
  }

  // They lie in the kernel's own section, with names such as $__internal_0_$__cuda_sm20_div_s64.
  void add_subroutines(const Elf64_Shdr& symbols, KernelsBySymbol& found) const {
    const std::string_view table = elf_.content(symbols);
    for (size_t at = 0; at < table.size(); at += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(table, at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx >= SHN_LORESERVE) continue;
      const std::string_view name = elf_.text(symbols.sh_link, symbol.st_name);
      const size_t routine = name.find("$__cuda_");
      if (routine == std::string_view::npos) continue;
      const auto has = [&](auto... parts) {
        return ((name.find(parts, routine) != std::string_view::npos) || ...);
      };
      KernelCode* kernel = owner_of(elf_.name(elf_.section(symbol.st_shndx)), kCodeSection, found);
      if (kernel == nullptr || !kernel->instructions.is_known()) continue;
      if (has("_div_", "_rem_", "rcp_")) ++kernel->instructions.of(Instruction::kDivisionRoutine);
      if (has("sqrt_")) ++kernel->instructions.of(Instruction::kRootRoutine);
    }
  }

  // CUPTI's records have a field for local memory, but leave it at zero. `cuobjdump -elf` shows
  // these attributes.
  void add_attributes(const Elf64_Shdr& info, KernelsBySymbol& found) const {
    struct Attribute {
      uint8_t format, kind;
      uint16_t size;
    };
    constexpr uint8_t kHasSize = 4;
    enum : uint8_t {
      kMaxThreads = 0x05,
      kRequiredThreads = 0x10,
      kFrameSize = 0x11,
      kStackSize = 0x12,
      kRegisters = 0x2F
    };
    const Elf64_Shdr symbols = elf_.section(info.sh_link);
    const std::string_view attributes = elf_.content(info);
    KernelCode* owner = owner_of(elf_.name(info), ".nv.info.", found);
    for (size_t at = 0; at < attributes.size();) {
      const auto [format, kind, size] = read_at<Attribute>(attributes, at);
      at += sizeof(Attribute);
      if (format != kHasSize) continue;
      const auto word = [&](size_t place) { return read_at<uint32_t>(attributes, at + 4 * place); };
      if ((kind == kMaxThreads || kind == kRequiredThreads) && owner != nullptr)
        owner->threads = static_cast<int>(std::min(word(0) * word(1) * word(2), 1024U));
      if (kind == kFrameSize || kind == kStackSize || kind == kRegisters) {
        const auto symbol = read_at<Elf64_Sym>(elf_.content(symbols), word(0) * sizeof(Elf64_Sym));
        if (KernelCode* kernel = owner_of(elf_.text(symbols.sh_link, symbol.st_name), "", found)) {
          // Code that is yet to be linked has only the frame.
          int& field = kind == kRegisters ? kernel->registers : kernel->local_bytes;
          field = std::max(field, static_cast<int>(word(1)));
        }
      }
      at += size;
    }
  }

  ElfImage elf_;
};

template <class Result>
Result read_cubin(std::string_view image, Result (Cubin::*read)() const) {
  if (!image.starts_with(ELFMAG)) return {};
  try {
    return (Cubin(image).*read)();
  } catch (const std::out_of_range&) {
    return {};
  }
}

}  // namespace

// Recordings keep it, so it must never change, as std::hash may.
std::string hash_of_code(std::span<const uint64_t> words) {
  uint64_t hash = words.size();
  for (const uint64_t word : words) hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 29);
  return fmt::format("{:016x}", hash);
}

std::map<std::string, KernelCode> kernels_in_cubin(std::string_view image) {
  return read_cubin(image, &Cubin::kernels);
}

int architecture_of_cubin(std::string_view image) {
  return read_cubin(image, &Cubin::architecture);
}

}  // namespace warpwatch
