// Reads a saved call's file. See docs/formats.md.
#ifndef INFINI_JIT_DETAIL_SAVED_FILE_H_
#define INFINI_JIT_DETAIL_SAVED_FILE_H_

#include <infini/jit/detail/value.h>

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// Returns kNoDType if no type has this name.
inline DType DTypeNamed(const std::string& name) {
  unsigned number = 0;
  while (number < kDTypeCount && name != kDTypes[number].name) ++number;
  return static_cast<DType>(number);
}

struct SavedBuffer {
  static constexpr std::size_t kAlignment = 256;

  const std::string& after() const { return changed != 0 ? result : before; }

  std::size_t remainder = 0;  // The buffer's address modulo kAlignment.
  std::size_t size = 0;
  int changed = 0;
  std::string before;
  std::string result;
};

struct SavedTensor {
  std::string name;
  DType dtype = kNoDType;
  std::size_t buffer = 0;
  std::size_t offset = 0;  // In bytes.
  std::vector<std::size_t> shape;
  std::vector<std::size_t> strides;
  // The bytes from the first element to the end of the last element.
  std::size_t span = 0;
};

class SavedFile {
 public:
  // Throws std::runtime_error, with the cause and the fix.
  explicit SavedFile(const std::string& path) : path_(path) {
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    if (!file)
      throw std::runtime_error(
          "cannot read " + path +
          ". Copy the directory named 'saved' together with the project.");
    const auto size = static_cast<std::size_t>(file.tellg());
    file.seekg(0);
    std::string line;
    std::string kind;
    int version = 0;
    std::getline(file, line);
    std::istringstream(line) >> kind >> version;
    Require(kind == "infini-jit-call" && version >= 1);
    if (version > kSavedCallVersion) {
      throw std::runtime_error(
          path + " has version " + std::to_string(version) +
          ", from a newer infini-build. Upgrade infini-build.");
    }
    while (std::getline(file, line) && !line.empty()) ReadField(line);
    for (SavedBuffer& buffer : buffers) {
      Require(buffer.size <= size);
      buffer.before.resize(buffer.size);
      buffer.result.resize(buffer.changed != 0 ? buffer.size : 0);
      for (std::string* part : {&buffer.before, &buffer.result}) {
        file.read(part->data(), static_cast<std::streamsize>(part->size()));
      }
    }
    Require(file && file.peek() == std::ifstream::traits_type::eof());
  }

  std::string kernel;
  bool has_dot = false;
  std::vector<SavedBuffer> buffers;
  std::vector<SavedTensor> tensors;

 private:
  void Require(bool sound) const {
    if (!sound)
      throw std::runtime_error(path_ +
                               " is damaged, or is not a saved call. Run "
                               "infini-build record --check again.");
  }

  // Ignores an unknown field.
  void ReadField(const std::string& line) {
    std::istringstream words(line);
    std::string field;
    words >> field;
    if (field == "kernel") words >> kernel;
    if (field == "dot") words >> has_dot;
    if (field == "buffer") {
      SavedBuffer& buffer = buffers.emplace_back();
      words >> buffer.remainder >> buffer.size >> buffer.changed;
      Require(buffer.remainder < SavedBuffer::kAlignment);
    }
    if (field == "tensor") ReadTensor(words, tensors.emplace_back());
    Require(!words.fail());
  }

  void ReadTensor(std::istream& words, SavedTensor& tensor) const {
    constexpr std::size_t kMostAxes = 64;
    std::string dtype;
    std::size_t rank = 0;
    words >> tensor.name >> dtype >> tensor.buffer >> tensor.offset >> rank;
    tensor.dtype = DTypeNamed(dtype);
    Require(tensor.dtype != kNoDType && tensor.buffer < buffers.size() &&
            rank <= kMostAxes);
    for (auto* numbers : {&tensor.shape, &tensor.strides}) {
      numbers->resize(rank);
      for (std::size_t& number : *numbers) words >> number;
    }
    const std::size_t size = buffers[tensor.buffer].size;
    std::size_t elements = 1;
    for (const std::size_t length : tensor.shape) {
      if (length == 0) return Require(tensor.offset <= size);
    }
    for (std::size_t axis = 0; axis < rank; ++axis) {
      std::size_t reach = 0;
      Require(!__builtin_mul_overflow(tensor.shape[axis] - 1,
                                      tensor.strides[axis], &reach) &&
              reach <= size);
      elements += reach;
    }
    tensor.span = elements * static_cast<std::size_t>(SizeOf(tensor.dtype));
    Require(tensor.offset <= size && tensor.span <= size - tensor.offset);
  }

  std::string path_;
};

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_SAVED_FILE_H_
