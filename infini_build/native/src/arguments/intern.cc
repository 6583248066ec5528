// Strings are compared by address, so all the runtimes in a program share these
// functions.
#include <infini/jit/detail/value.h>

#include <atomic>
#include <functional>
#include <memory>
#include <new>
#include <string>
#include <utility>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {
namespace {

struct Node {
  std::string storage;
  const Node* next;
  // Callers read this member, whose layout no compiler flag changes.
  std::string_view text;
};

constexpr std::size_t kBuckets = 256;
std::atomic<const Node*> buckets[kBuckets];

Value ValueOf(const Node* node) {
  return {Kind::kString, reinterpret_cast<std::uintptr_t>(&node->text)};
}

}  // namespace

INFINI_JIT_WEAK Value Intern(std::string_view text) noexcept {
  auto& bucket = buckets[std::hash<std::string_view>()(text) % kBuckets];
  const Node* head = bucket.load(std::memory_order_acquire);
  for (;;) {
    for (const Node* node = head; node != nullptr; node = node->next) {
      if (node->text == text) return ValueOf(node);
    }
    try {
      auto node = std::make_unique<Node>(Node{std::string(text), head, {}});
      node->text = node->storage;
      if (bucket.compare_exchange_strong(head, node.get())) {
        return ValueOf(node.release());
      }
    } catch (const std::bad_alloc&) {
      return {Kind::kRefused};
    }
  }
}

INFINI_JIT_WEAK void FreeInterned() {
  for (auto& bucket : buckets) {
    for (const Node* node = bucket.exchange(nullptr); node != nullptr;) {
      delete std::exchange(node, node->next);
    }
  }
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail
