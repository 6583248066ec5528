#include "tuning/upkeep.h"

#include <cstdint>
#include <map>
#include <utility>

#include "arguments/composite.h"
#include "arguments/descriptor.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

// A slot, and the index of a leaf in that slot. See Variant.
using Leaf = std::pair<std::size_t, std::uint32_t>;

// The memory at the addresses that a kernel computes from integers.
constexpr Leaf kElsewhere{SIZE_MAX, 0};

struct Use {
  Buffer buffer;
  unsigned access = 0;
  bool reset = false;
};

Buffer BufferOf(const TensorDescriptor& descriptor) {
  std::size_t count = 1;
  std::size_t last = 0;
  for (std::size_t axis = 0; axis < descriptor.shape.rank(); ++axis) {
    count *= descriptor.shape[axis];
    last += (descriptor.shape[axis] - 1) * descriptor.strides[axis];
  }
  return {reinterpret_cast<std::uintptr_t>(descriptor.base.address()),
          ((last + 1) * SizeOf(descriptor.base.dtype())) |
              (last + 1 != count ? kStrided : 0)};
}

// Returns every buffer of the call.
std::map<Leaf, Use> FindBuffers(const KernelInfo& kernel,
                                const Request& request) {
  std::map<Leaf, Use> uses{{kElsewhere, {{0, 0}}}};
  for (std::size_t slot = 0; slot < kernel.item_count; ++slot) {
    if (kernel.parameters[slot].role != Role::kArgument) continue;
    if (slot >= kernel.argument_count) {
      const Value& value = request.computed[slot - kernel.argument_count];
      if (value.kind == Kind::kPointer) {
        uses[{slot, 0}].buffer = BufferAt(kernel, request, slot);
      }
    } else if (IsComposite(request, slot)) {
      std::uint32_t leaf = 0;
      Walk(CompositeAt(request, slot), [&](const Value& value) {
        if (value.kind == Kind::kPointer && value.bits != 0) {
          uses[{slot, leaf}].buffer = {value.bits, value.bytes};
        } else if (value.kind == Kind::kDescriptor) {
          uses[{slot, leaf}].buffer = BufferOf(DescriptorOf(value));
        }
        if (value.kind != Kind::kArgumentTuple) ++leaf;
      });
    } else if ((CodeAt(request.key, slot) & kCodePointer) != 0) {
      uses[{slot, 0}].buffer = BufferAt(kernel, request, slot);
    }
  }
  return uses;
}

std::map<Leaf, Use> FindUses(const KernelInfo& kernel, const Request& request,
                             const std::vector<Candidate>& candidates) {
  std::map<Leaf, Use> uses = FindBuffers(kernel, request);
  const auto note = [&uses](const Leaf& leaf, unsigned access,
                            bool reset = false) {
    const auto found = uses.find(leaf);
    if (found == uses.end() || found->second.buffer.empty()) return;
    found->second.access |= access;
    found->second.reset = found->second.reset || reset;
  };
  for (const auto& [config, loaded] : candidates) {
    const Variant& variant = *loaded.variant;
    for (std::size_t i = 0; i < variant.slots.size(); ++i) {
      note({variant.slots[i], variant.leaves[i]}, variant.accesses[i]);
    }
    note(kElsewhere, variant.accesses.back());
    for (const std::size_t slot : config->zeroed) note({slot, 0}, kWrites);
  }
  for (const std::size_t slot : kernel.decorators->restore) {
    note({slot, 0}, kReads | kWrites);
  }
  for (const std::size_t slot : kernel.decorators->reset) {
    note({slot, 0}, kReads | kWrites, /*reset=*/true);
  }
  return uses;
}

bool MayOverlap(const Backend& backend, const Buffer& a, const Buffer& b) {
  if (a.span() != 0 && b.span() != 0) {
    return a.address < b.address + b.span() && b.address < a.address + a.span();
  }
  if (a.address == 0 || b.address == 0) return true;
  const std::uint64_t first = backend.AllocationOf(a.address);
  const std::uint64_t second = backend.AllocationOf(b.address);
  return first == 0 || second == 0 || first == second;
}

}  // namespace

INFINI_JIT_WEAK Upkeep PlanUpkeep(const KernelInfo& kernel,
                                  const Request& request,
                                  const std::vector<Candidate>& candidates) {
  const Backend& backend = kernel.backend();
  const std::map<Leaf, Use> uses = FindUses(kernel, request, candidates);
  Upkeep upkeep;
  for (const auto& [leaf, use] : uses) {
    bool may_be_read = false;
    bool is_read = false;
    for (const auto& [other_leaf, other] : uses) {
      if ((use.access & kWrites) == 0 || (other.access & kReads) == 0) continue;
      is_read = is_read || other.buffer.address == use.buffer.address;
      may_be_read =
          may_be_read || MayOverlap(backend, use.buffer, other.buffer);
    }
    if (!may_be_read) continue;
    if (leaf == kElsewhere) {
      return {
          "the kernel may write to addresses that are not among its "
          "arguments. Use a RECORDING that has the winner, as "
          "infini-build record makes on a card.",
          {},
          {},
          {}};
    }
    const std::size_t slot = leaf.first;
    const char* why = use.buffer.WhyNotWritable();
    if (why == nullptr) {
      (use.reset ? upkeep.reset : upkeep.restored).push_back(use.buffer);
    } else if (backend.IsHost() && !is_read && slot < kernel.argument_count &&
               !IsComposite(request, slot)) {
      upkeep.diverted.push_back(slot);
    } else {
      return {std::string("the kernel may read what it wrote to '") +
                  kernel.parameters[slot].name +
                  "', so timing must restore it, but " + why,
              {},
              {},
              {}};
    }
  }
  return upkeep;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
