// Reading a 64-bit ELF file in memory. All throw std::out_of_range where it is damaged.
#pragma once

#include <elf.h>

#include <cstring>
#include <stdexcept>
#include <string_view>

namespace warpwatch {

template <class T>
T read_at(std::string_view bytes, size_t offset) {
  if (bytes.substr(offset).size() < sizeof(T)) throw std::out_of_range("ELF");
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

class ElfImage {
 public:
  explicit ElfImage(std::string_view image) : image_(image) {}

  [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }
  // Counts that the header has no room for are in the first section.
  [[nodiscard]] size_t sections() const {
    return header_.e_shnum != 0 || header_.e_shoff == 0 ? header_.e_shnum : section(0).sh_size;
  }
  [[nodiscard]] Elf64_Shdr section(size_t index) const {
    return read_at<Elf64_Shdr>(image_, header_.e_shoff + index * sizeof(Elf64_Shdr));
  }
  [[nodiscard]] std::string_view content(const Elf64_Shdr& of) const {
    return image_.substr(of.sh_offset, of.sh_size);
  }
  [[nodiscard]] std::string_view name(const Elf64_Shdr& of) const {
    return text(header_.e_shstrndx == SHN_XINDEX ? section(0).sh_link : header_.e_shstrndx,
                of.sh_name);
  }
  [[nodiscard]] std::string_view text(size_t table, size_t offset) const {
    const std::string_view rest = content(section(table)).substr(offset);
    return rest.substr(0, rest.find('\0'));
  }

 private:
  std::string_view image_;
  Elf64_Ehdr header_ = read_at<Elf64_Ehdr>(image_, 0);
};

}  // namespace warpwatch
