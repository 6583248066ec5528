// Replays a call that `infini-build record --check` saved.
#ifndef INFINI_JIT_SAVED_CALL_H_
#define INFINI_JIT_SAVED_CALL_H_

#include <infini/jit.h>
#include <infini/jit/detail/comparison.h>
#include <infini/jit/detail/saved_file.h>

#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace infini::jit {
inline namespace INFINI_JIT_ABI {

// Puts the buffers of a saved call on the current device, with the contents
// that they had before the launch. On failure, the member functions throw
// std::runtime_error.
class SavedCall {
 public:
  explicit SavedCall(const std::string& path) : file_(path) {
    constexpr std::size_t kAlignment = detail::SavedBuffer::kAlignment;
    for (const detail::SavedBuffer& buffer : file_.buffers) {
      void* block = nullptr;
      Check(Runtime::Malloc(&block, buffer.size + (2 * kAlignment)),
            "allocate");
      blocks_.emplace_back(block, [](void* memory) {
        static_cast<void>(Runtime::Free(memory));
      });
      const std::size_t skipped =
          -reinterpret_cast<std::uintptr_t>(block) % kAlignment;
      starts_.push_back(static_cast<char*>(block) + skipped + buffer.remainder);
      Check(Runtime::Memcpy(starts_.back(), buffer.before.data(), buffer.size,
                            Runtime::kMemcpyHostToDevice),
            "fill");
    }
  }

  // `name` is the name of an argument, or of a tuple's item such as parts[0].
  Pointer tensor(const std::string& name) const {
    const detail::SavedTensor& each = Find(name);
    if (each.span == 0) return Pointer::Null(each.dtype);
    const char* address = starts_[each.buffer] + each.offset;
    std::size_t bytes = detail::SizeOf(each.dtype);
    for (std::size_t axis = 0; axis < each.shape.size(); ++axis) {
      if (each.strides[axis] != 0) bytes *= each.shape[axis];
    }
    return bytes >= each.span
               ? Pointer(address, each.dtype, each.span)
               : Pointer::Strided(address, each.dtype, each.span);
  }

  // The same tensor with its shape, for an operator.
  Tensor view(const std::string& name) const {
    return {tensor(name), Find(name).shape, Find(name).strides};
  }

  // A grid callable returns this if Python's grid was not recorded for the
  // launch's constants. The launch then fails, and the check is skipped.
  Grid UnknownGrid() const {
    lacks_grid_ = true;
    return {-1};
  }
  bool lacks_grid() const { return lacks_grid_; }

  // Waits for the device. Returns one line of text for each argument that
  // differs from Python's result.
  std::string Faults(const detail::Tolerances& tolerances) const {
    Check(Runtime::DeviceSynchronize(), "run the kernel on");
    std::string faults;
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      std::string replayed(file_.buffers[i].size, '\0');
      Check(Runtime::Memcpy(replayed.data(), starts_[i], replayed.size(),
                            Runtime::kMemcpyDeviceToHost),
            "read");
      faults += detail::Comparison(file_, i, replayed, tolerances).Faults();
    }
    return faults;
  }

 private:
  using Runtime = rt::runtime::Runtime<kDevice>;

  const detail::SavedTensor& Find(const std::string& name) const {
    for (const detail::SavedTensor& each : file_.tensors) {
      if (each.name == name) return each;
    }
    throw std::runtime_error("the saved call has no tensor named " + name +
                             ". Run infini-build record --check again.");
  }

  void Check(Runtime::Error error, const char* action) const {
    if (error == Runtime::kSuccess) return;
    throw std::runtime_error(file_.kernel + ": cannot " + action +
                             " the buffers of the saved call (runtime error " +
                             std::to_string(error) + ").");
  }

  detail::SavedFile file_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> blocks_;
  std::vector<char*> starts_;
  mutable bool lacks_grid_ = false;
};

using Replay = Status (*)(const SavedCall& saved, void* stream);

// The main function of a program that checks a saved call. The program's
// arguments are the saved call's file, followed by tolerances such as
// fp32=1e-3. `replays` is indexed by the file's name without ".call".
inline int CheckSavedCall(int count, char** words,
                          const std::map<std::string, Replay>& replays) try {
  const std::string path = count > 1 ? words[1] : "";
  const std::string file = path.substr(path.rfind('/') + 1);
  const auto replay = replays.find(file.substr(0, file.rfind(".call")));
  if (replay == replays.end()) {
    throw std::runtime_error(
        "'" + path +
        "' is not one of this program's saved calls. Pass a .call file from "
        "the project's directory named 'saved'.");
  }
  detail::Tolerances tolerances = detail::DefaultTolerances();
  for (int i = 2; i < count; ++i) {
    std::istringstream word(words[i]);
    std::string type;
    std::getline(word, type, '=');
    if (tolerances.count(type) == 0 || !(word >> tolerances[type]) ||
        !word.eof() || tolerances[type] < 0) {
      throw std::runtime_error("'" + word.str() +
                               "' is not a tolerance. Write a type, '=' and a "
                               "number, for example fp32=1e-3 or dot=0.02.");
    }
  }
  const SavedCall saved(path);
  const Status status = replay->second(saved, nullptr);
  if (!status.ok() && saved.lacks_grid()) {
    constexpr int kSkipped = 77;
    std::cout << replay->first
              << ": not checked. Here the kernel has other constants than in "
                 "the recorded program, so Python's grid is not known. Record "
                 "the program on this kind of machine.\n";
    return kSkipped;
  }
  if (!status.ok()) throw std::runtime_error(status.message());
  const std::string faults = saved.Faults(tolerances);
  std::cout << (faults.empty()
                    ? replay->first + ": all buffers match Python's results.\n"
                    : faults);
  return faults.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit

#endif  // INFINI_JIT_SAVED_CALL_H_
