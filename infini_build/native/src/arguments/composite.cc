#include "arguments/composite.h"

#include "arguments/descriptor.h"
#include "backends/tracing.h"
#include "batches/adding.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {

namespace {

// Returns 0 for an invalid tuple. No variant has the word 0.
std::uint64_t TupleWord(const Value& tuple, const Rule* rule) {
  if (rule == nullptr) return 0;
  StoredItem shape[kMaxItems + 1];
  std::size_t count = 0;
  Walk(tuple, [&](const Value& value) {
    if (count++ > kMaxItems) return;
    StoredItem item = Stored(value);
    if (value.kind == Kind::kConstantItem) {
      item =
          Stored(Reinterned(*rt::support::BitCast<const Value*>(value.bits)));
    } else if (value.kind == Kind::kArgumentTuple) {
      item.bits = TupleSize(value);
    } else if (value.kind == Kind::kDescriptor) {
      item.bits = DescriptorWord(DescriptorOf(value));
    } else {
      const unsigned place =
          value.kind == Kind::kPointer ? PlaceIn(value.bytes) : 0;
      item = Stored(
          {Kind::kPointer, Specialize(value, *rule).code | (place << 8)});
    }
    shape[count - 1] = item;
  });
  return count > kMaxItems + 1 ? 0 : InternTuple(shape, count).bits;
}

}  // namespace

INFINI_JIT_WEAK std::uint64_t TupleAsKey(std::uint64_t address,
                                         std::size_t type) noexcept {
  const Value tuple{Kind::kArgumentTuple, address, kNoDType, type};
  StoredItem items[kMaxItems];
  const std::size_t size = TupleSize(tuple);
  if (size > kMaxItems) return 0;
  for (std::size_t i = 0; i < size; ++i) {
    items[i] = Stored(AsKey(PlainItem(tuple, i)));
  }
  return InternTuple(items, size).bits;
}

INFINI_JIT_WEAK const Request& WithOwnStrings(
    const Request& request, const KernelInfo& kernel) noexcept {
  std::uint64_t* word = request.key + CodeWords(kernel.argument_count);
  const std::uint64_t* end = request.key + kernel.key_words;
  for (std::size_t i = 0; word != end; ++i) {
    if (kernel.parameters[i].role != Role::kConstant) continue;
    const auto kind = static_cast<Kind>(CodeAt(request.key, i));
    const Value own = Reinterned({kind, *word});
    *word++ = own.bits;
    // Memory may have run out, which changes the kind.
    request.key[i / 8] ^=
        std::uint64_t{CodeAt(request.key, i) ^ static_cast<unsigned>(own.kind)}
        << (8 * (i % 8));
  }
  const std::size_t inputs =
      kernel.decorators != nullptr ? kernel.decorators->inputs.size : 0;
  for (std::size_t i = 0; i < inputs; ++i) {
    auto& input = const_cast<Value&>(request.inputs[i]);
    const Value own = Reinterned(input);
    input = {own.kind, own.bits, input.element, input.bytes};
  }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): never a temporary
  return request;
}

INFINI_JIT_WEAK std::uint64_t* AddCompositesToKey(const KernelInfo& kernel,
                                                  const Request& request,
                                                  std::uint64_t* end) {
  for (std::size_t i = 0; i < kernel.argument_count; ++i) {
    if (!IsComposite(request, i)) continue;
    const Value value = CompositeAt(request, i);
    *end++ = value.kind == Kind::kDescriptor
                 ? DescriptorWord(DescriptorOf(value))
                 : TupleWord(value, kernel.parameters[i].item_rule);
  }
  return end;
}

INFINI_JIT_WEAK Status LaunchWithComposites(const KernelInfo& kernel,
                                            const Request& request,
                                            const Loaded& loaded,
                                            const Grid& grid) {
  const Variant& variant = *loaded.variant;
  const Backend& backend = kernel.backend();
  static_assert(kMaxArguments + kMaxItems + DescriptorParts::kMost +
                    kMaxHiddenPointers <=
                kMostParameters);
  void* parameters[kMostParameters];
  void** end = parameters;
  DescriptorParts descriptors(backend, variant);
  std::uint64_t items[kMaxItems];
  std::uint64_t* next_item = items;
  Status status;
  for (std::size_t place = 0; place < variant.slots.size() && status.ok();) {
    const std::size_t slot = variant.slots[place];
    if (slot >= kernel.argument_count || !IsComposite(request, slot)) {
      *end++ = request.values + slot;
      ++place;
      continue;
    }
    const std::size_t first_place = place;
    std::uint32_t leaf = 0;
    Walk(CompositeAt(request, slot), [&](const Value& value) {
      if (value.kind == Kind::kArgumentTuple) return;
      const bool passed = place < variant.slots.size() &&
                          variant.slots[place] == slot &&
                          variant.leaves[place] == leaf;
      ++leaf;
      if (!passed || !status.ok()) return;
      ++place;
      if (value.kind == Kind::kDescriptor) {
        status = descriptors.Add(DescriptorOf(value), &end);
      } else {
        *next_item = Specialize(value, *kernel.parameters[slot].item_rule).bits;
        *end++ = next_item++;
      }
    });
    if (place == first_place) {
      return {StatusCode::kNoVariant,
              "the variant for this call is damaged. Run infini-build cache "
              "clear."};
    }
  }
  if (!status.ok()) return status;
  const auto count = static_cast<std::size_t>(end - parameters);
  if (request.batch != nullptr) {
    return AddLaunch(*request.batch, loaded, grid, {parameters, count},
                     descriptors.maps());
  }
  return LaunchOn(backend, loaded, grid, request.stream, parameters, count);
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
