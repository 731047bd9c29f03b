#include "schema/machine_code.h"

#include <elf.h>
#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace warpwatch {
namespace {

// Throws std::out_of_range, as substr does.
template <class T>
T read_at(std::string_view bytes, size_t offset) {
  if (bytes.substr(offset).size() < sizeof(T)) throw std::out_of_range("cubin");
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

std::string_view text_at(std::string_view table, size_t offset) {
  const std::string_view rest = table.substr(offset);
  return rest.substr(0, rest.find('\0'));
}

class Cubin {
 public:
  explicit Cubin(std::string_view image) : image_(image) {}

  [[nodiscard]] std::map<std::string, KernelCode> kernels() const {
    constexpr std::string_view kCode = ".text.";
    std::map<std::string, KernelCode> found;
    const std::string_view names = content(section(header_.e_shstrndx));
    for (size_t i = 0; i < header_.e_shnum; ++i) {
      const Elf64_Shdr each = section(i);
      const std::string_view name = text_at(names, each.sh_name);
      if (name == ".nv.info") add_stack_sizes(each, found);
      if (!name.starts_with(kCode) || content(each).size() < sizeof(uint64_t)) continue;
      std::vector<uint64_t> words(content(each).size() / sizeof(uint64_t));
      std::memcpy(words.data(), content(each).data(), words.size() * sizeof(uint64_t));
      found[std::string(name.substr(kCode.size()))].hash = hash_of_code(words);
    }
    return found;
  }

 private:
  [[nodiscard]] Elf64_Shdr section(size_t index) const {
    return read_at<Elf64_Shdr>(image_, header_.e_shoff + index * sizeof(Elf64_Shdr));
  }
  [[nodiscard]] std::string_view content(const Elf64_Shdr& of) const {
    return image_.substr(of.sh_offset, of.sh_size);
  }

  // CUPTI's records have a field for local memory, but leave it at zero. `cuobjdump -elf` shows
  // this attribute as EIATTR_MIN_STACK_SIZE.
  void add_stack_sizes(const Elf64_Shdr& info, std::map<std::string, KernelCode>& found) const {
    struct Attribute {
      uint8_t format, kind;
      uint16_t size;
    };
    constexpr uint8_t kHasSize = 4;
    constexpr uint8_t kStackSize = 0x12;
    const Elf64_Shdr symbols = section(info.sh_link);
    const std::string_view attributes = content(info);
    for (size_t at = 0; at < attributes.size();) {
      const auto attribute = read_at<Attribute>(attributes, at);
      at += sizeof attribute;
      if (attribute.format != kHasSize) continue;
      if (attribute.kind == kStackSize) {
        const auto symbol = read_at<Elf64_Sym>(
            content(symbols), read_at<uint32_t>(attributes, at) * sizeof(Elf64_Sym));
        found[std::string(text_at(content(section(symbols.sh_link)), symbol.st_name))].local_bytes =
            read_at<int32_t>(attributes, at + sizeof(uint32_t));
      }
      at += attribute.size;
    }
  }

  std::string_view image_;
  Elf64_Ehdr header_ = read_at<Elf64_Ehdr>(image_, 0);
};

}  // namespace

// Recordings keep it, so it must never change, as std::hash may.
std::string hash_of_code(std::span<const uint64_t> words) {
  uint64_t hash = words.size();
  for (const uint64_t word : words) hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 29);
  return fmt::format("{:016x}", hash);
}

std::map<std::string, KernelCode> kernels_in_cubin(std::string_view image) {
  if (!image.starts_with(ELFMAG)) return {};
  try {
    return Cubin(image).kernels();
  } catch (const std::out_of_range&) {
    return {};
  }
}

}  // namespace warpwatch
