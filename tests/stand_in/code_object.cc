#include "code_object.h"

#include <elf.h>

#include <cstring>
#include <sstream>
#include <string_view>

namespace stand_in {
namespace {

// A MessagePack value. A map's keys and values alternate in `items`.
struct Node {
  std::uint64_t number = 0;
  std::string text;
  std::vector<Node> items;

  const Node& operator[](std::string_view key) const {
    static const Node kAbsent;
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
      if (items[i].text == key) return items[i + 1];
    }
    return kAbsent;
  }
};

std::uint64_t BigEndian(const char*& at, int bytes) {
  std::uint64_t number = 0;
  while (bytes-- > 0)
    number = (number << 8) | static_cast<unsigned char>(*at++);
  return number;
}

Node Unpack(const char*& at) {
  const auto tag = static_cast<int>(BigEndian(at, 1));
  Node node;
  std::uint64_t children = 0;
  std::uint64_t letters = 0;
  if (tag < 0x80) {
    node.number = tag;
  } else if (tag < 0xA0) {
    children = (tag & 15) * (tag < 0x90 ? 2 : 1);
  } else if (tag < 0xC0) {
    letters = tag & 31;
  } else if (tag >= 0xCC && tag <= 0xCF) {
    node.number = BigEndian(at, 1 << (tag - 0xCC));
  } else if (tag == 0xD9 || tag == 0xDA) {
    letters = BigEndian(at, tag - 0xD8);
  } else if (tag == 0xDC || tag == 0xDE) {
    children = BigEndian(at, 2) * (tag == 0xDE ? 2 : 1);
  }
  node.text.assign(at, letters);
  at += letters;
  while (children-- > 0) node.items.push_back(Unpack(at));
  return node;
}

template <typename T>
T Read(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof(T));
  return value;
}

CodeObject Describe(const Node& metadata) {
  const Node& kernel = metadata["amdhsa.kernels"].items.at(0);
  const std::string& triple = metadata["amdhsa.target"].text;
  const std::string target = triple.substr(triple.find("gfx"));
  CodeObject object{target.substr(0, target.find(':')),
                    kernel[".name"].text,
                    kernel[".wavefront_size"].number,
                    kernel[".max_flat_workgroup_size"].number,
                    kernel[".group_segment_fixed_size"].number,
                    {}};
  for (const Node& argument : kernel[".args"].items) {
    const std::string& kind = argument[".value_kind"].text;
    if (kind.rfind("hidden_", 0) == 0) continue;
    object.parameters.push_back(
        {argument[".size"].number, kind == "global_buffer"});
  }
  return object;
}

// The last entry of an offload bundle holds the device's code.
const char* Unbundle(const char* image) {
  constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__";
  if (std::strncmp(image, kMagic.data(), kMagic.size()) != 0) return image;
  const char* entry = image + kMagic.size() + 8;
  for (auto count = Read<std::uint64_t>(entry - 8); count > 1; --count) {
    entry += 24 + Read<std::uint64_t>(entry + 16);
  }
  return image + Read<std::uint64_t>(entry);
}

}  // namespace

std::optional<CodeObject> ParseCodeObject(const char* image) {
  constexpr Elf64_Word kMetadataNote = 32;
  // The stand-ins for other compilers write "stand-in", the kernel's name, and
  // the size of each parameter. The size of a pointer is written as 0.
  if (std::strncmp(image, "stand-in ", 9) == 0) {
    std::istringstream words(image + 9);
    CodeObject code{"", "", 1, 1, 0, {}};
    words >> code.name;
    for (std::uint64_t size = 0; words >> size;) {
      code.parameters.push_back({size == 0 ? 8 : size, size == 0});
    }
    return code;
  }
  image = Unbundle(image);
  if (std::strncmp(image, ELFMAG, SELFMAG) != 0) return std::nullopt;
  const auto file = Read<Elf64_Ehdr>(image);
  if (file.e_machine != EM_AMDGPU) return std::nullopt;
  for (int i = 0; i < file.e_phnum; ++i) {
    const auto segment =
        Read<Elf64_Phdr>(image + file.e_phoff + (i * file.e_phentsize));
    if (segment.p_type != PT_NOTE) continue;
    const auto note = Read<Elf64_Nhdr>(image + segment.p_offset);
    const char* data =
        image + segment.p_offset + sizeof(note) + ((note.n_namesz + 3) & ~3U);
    if (note.n_type == kMetadataNote) return Describe(Unpack(data));
  }
  return std::nullopt;
}

}  // namespace stand_in
