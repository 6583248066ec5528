#include "arguments/recording_writer.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>

#include "runtime_tables.h"
#include "support/locks.h"
#include "support/posix.h"
#include "support/text.h"
#include "variants/signature.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

std::string JsonObject(const NamedItems& items) {
  std::string json;
  for (const auto& [name, value] : items) {
    json += json.empty() ? "" : ", ";
    json += JsonString(name) + ": " + JsonString(value);
  }
  return '{' + json + '}';
}

Status CannotRecord(const std::string& path, const std::string& why) {
  return {StatusCode::kBadEnvironment,
          "cannot record to " + path + ": " + why +
              ". Set INFINI_JIT_RECORD to another file."};
}

// The lines of the recording that this process has read.
class Recording {
 public:
  Status Add(const std::string& path, const std::string& line) {
    const std::lock_guard lock(mutex_);
    if (path == path_ && lines_.count(line) != 0) return {};
    const File file = File::Open(path, O_RDWR | O_APPEND | O_CREAT, 0666);
    struct stat facts{};
    if (file.valid()) file.Lock(std::chrono::minutes(1));
    if (!file.valid() || fstat(file.get(), &facts) != 0) {
      return CannotRecord(path, ErrorText(errno));
    }
    const bool same =
        path == path_ && facts.st_ino == inode_ && facts.st_size >= size_;
    const std::string added = file.ReadAll(same ? size_ : 0);
    const BriefLock changing;
    if (!same) {
      lines_.clear();
      size_ = 0;
    }
    path_ = path;
    inode_ = facts.st_ino;
    if (const std::string fault = Learn(added); !fault.empty()) {
      return CannotRecord(path, fault);
    }
    size_ += static_cast<off_t>(added.rfind('\n') + 1);
    if (lines_.count(line) != 0) return {};
    // An editor may have left the last line without a newline.
    const bool open_line = !added.empty() && added.back() != '\n';
    if (const int error =
            file.WriteAll((open_line ? "\n" : "") + line + '\n')) {
      // Remove a partly written line, which would make the file unreadable.
      [[maybe_unused]] const int cut = ftruncate(file.get(), facts.st_size);
      return CannotRecord(path, ErrorText(error));
    }
    lines_.insert(line);
    return {};
  }

 private:
  // Remembers the lines of `text`. If we must not add to a file that has this
  // text, returns the reason.
  std::string Learn(std::string_view text) {
    constexpr std::string_view kVersion = "\"version\":";
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    while (!text.empty()) {
      std::string line(TakeUntil(text, '\n'));
      if (line.rfind(kByteOrderMark, 0) == 0) line.erase(0, 3);
      line.erase(line.find_last_not_of(" \t\r") + 1);
      line.erase(0, line.find_first_not_of(" \t"));
      if (line.empty()) continue;
      if (line[0] != '{') {
        return "the file exists, but it is not a recording in UTF-8";
      }
      const std::size_t at = line.find(kVersion);
      if (at != std::string::npos &&
          std::strtol(&line[at + kVersion.size()], nullptr, 10) >
              kRecordingVersion) {
        return "a newer infini-build wrote it, in a format version later "
               "than " +
               std::to_string(kRecordingVersion);
      }
      lines_.insert(line);
    }
    return "";
  }

  Mutex mutex_;
  std::string path_;
  ino_t inode_ = 0;
  off_t size_ = 0;
  std::set<std::string> lines_;
};

// Not destroyed at exit, because another thread may still be launching.
Recording* recording = nullptr;

Status RecordLine(const Settings& settings, const KernelInfo& kernel,
                  const std::string& fields) {
  if (const BriefLock lock; recording == nullptr) recording = new Recording;
  return recording->Add(settings.recording,
                        R"({"version": )" + std::to_string(kRecordingVersion) +
                            R"(, "kernel": )" + JsonString(kernel.name) + ", " +
                            fields + '}');
}

}  // namespace

INFINI_JIT_WEAK void FreeRecording() {
  delete std::exchange(recording, nullptr);
}

INFINI_JIT_WEAK Status RecordVariant(const Settings& settings,
                                     const KernelInfo& kernel,
                                     const CallText& call) {
  std::string fields = "\"arguments\": " + JsonObject(call.Arguments());
  if (const NamedItems values = call.HeuristicInputs(); !values.empty()) {
    fields += ", \"values\": " + JsonObject(values);
  }
  return RecordLine(settings, kernel, fields);
}

INFINI_JIT_WEAK Status RecordTuning(
    const Settings& settings, const KernelInfo& kernel,
    const std::string& target, const std::string& card, const NamedItems& key,
    const NamedItems& pruned_for, const Config& config) {
  NamedItems constants;
  for (std::string_view item : SplitItems(config.name)) {
    const std::string_view name = TakeUntil(item, '=');
    constants.emplace_back(name, item);
  }
  return RecordLine(
      settings, kernel,
      "\"architecture\": " + JsonString(target) +
          ", \"card\": " + JsonString(card) + ", \"key\": " + JsonObject(key) +
          ", \"config\": " + JsonObject(constants) +
          (pruned_for.empty() ? ""
                              : ", \"pruned_for\": " + JsonObject(pruned_for)));
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
