// The building blocks of a generated launcher header. The header packs its
// arguments into a launch key and an array of values, and passes both to the
// compiled runtime.
#ifndef INFINI_JIT_DETAIL_CALL_H_
#define INFINI_JIT_DETAIL_CALL_H_

#include <infini/jit.h>
#include <infini/jit/detail/convert.h>
#include <infini/jit/detail/hint_bits.h>
#include <infini/jit/detail/launcher.h>
#include <infini/jit/detail/packed.h>
#include <infini/jit/detail/specialize.h>
#include <infini/jit/detail/to_status.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

template <typename Callable>
INFINI_JIT_INLINE bool CallForGrid(const Callable& callable,
                                   const Value* computed, const Value* tuned,
                                   Grid* grid) {
#if defined(__cpp_exceptions)
  try {
#endif
    constant_misread = false;
    *grid = callable(computed, tuned);
    return !constant_misread;
#if defined(__cpp_exceptions)
  } catch (...) {
    return false;
  }
#endif
}

// The extra data for a call of a kernel that has heuristics or autotuning.
template <std::size_t kInputCount, std::size_t kComputedCount>
struct Decorated {
  static constexpr std::size_t kComputed = kComputedCount;

  Value inputs[kInputCount + 1];
};

struct Undecorated {
  static constexpr std::size_t kComputed = 0;
  static constexpr const Value* inputs = nullptr;
};

// The destination of a launch: any stream handle, or a batch. It rejects a data
// pointer, which is what arrives here when the caller forgets the stream.
struct Queue {
  Queue(void* stream) : handle(stream) {}
  Queue(Batch& to) : batch(&to.state_) {}

  template <typename T,
            typename = std::enable_if_t<ElementType<T>() != kNoDType>>
  Queue(T* /*data*/) {
    static_assert(sizeof(T) == 0,
                  "'stream' is missing: a launcher's parameters are the grid, "
                  "then a stream (or nullptr), then the kernel's arguments.");
  }

  template <typename T, std::enable_if_t<std::is_same_v<T, Batch>, int> = 0>
  Queue(T* /*batch*/) {
    static_assert(sizeof(T) == 0,
                  "a launcher does not accept a pointer to a Batch. Pass the "
                  "Batch itself.");
  }

  void* handle = nullptr;
  BatchState* batch = nullptr;
};

template <std::size_t kArguments, std::size_t kConstants,
          typename Decoration = Undecorated>
class Call {
  static constexpr bool kDecorated = !std::is_same_v<Decoration, Undecorated>;
  static constexpr std::size_t kComputed = Decoration::kComputed;

 public:
  // Only these buffers have their address taken, so the other members of Call
  // can stay in registers. The buffers are not cleared, because clearing would
  // cost more than the rest of a launch.
  struct Buffers {
    INFINI_JIT_INLINE Buffers() {}

    // The launch key has room for the results of two runs of heuristics, and
    // for descriptors, tuples and places.
    std::uint64_t key[CodeWords(kArguments) + kArguments +
                      (2 * CodeWords(kComputed)) + kComputed + 2];
    std::uint64_t values[kArguments + kComputed + 1];
    std::size_t extents[kDecorated ? kArguments + 1 : 1];
    void* parameters[kArguments + kComputed + kMaxHiddenPointers];
    union {
      Decoration decoration;
    };
    union {
      Value computed[kComputed + 1];
    };
  };

  INFINI_JIT_INLINE explicit Call(Buffers& buffers) : buffers_(buffers) {}

  INFINI_JIT_INLINE void Add(const Argument& argument, Rule rule) {
    const Specialized specialized = Specialize(
        Unwrap(argument), hints_.Take(Unwrap(argument), rule, arguments_ % 8));
    buffers_.values[arguments_] = specialized.bits;
    if constexpr (kDecorated) {
      buffers_.extents[arguments_] = Unwrap(argument).bytes;
    }
    if (Unwrap(argument).kind == Kind::kPointer) {
      places_ = NotePlace(places_, arguments_, PlaceIn(Unwrap(argument).bytes));
    }
    if (Unwrap(argument).kind == Kind::kDescriptor) ++composites_;
    if (Unwrap(argument).kind == Kind::kArgumentTuple) {
      buffers_.parameters[arguments_] =
          rt::support::BitCast<void*>(Unwrap(argument).bytes);
      ++composites_;
    }
    AddCode(specialized.code);
  }

  INFINI_JIT_INLINE void Add(const Constant& constant) {
    buffers_.key[CodeWords(kArguments) + constants_++] = Unwrap(constant).bits;
    unset_ = unset_ || Unwrap(constant).kind == Kind::kUnset;
    AddCode(static_cast<std::uint8_t>(Unwrap(constant).kind));
  }

  template <typename Field>
  INFINI_JIT_INLINE void AddInput(const Field& field) {
    buffers_.decoration.inputs[inputs_++] = Unwrap(field);
  }

  // `make_meta` returns the constants, and runs only if `grid` is a callable.
  template <typename KernelType, typename GridType, typename MakeMeta>
  INFINI_JIT_INLINE Status Launch(KernelType&& kernel, const GridType& grid,
                                  Queue queue, MakeMeta make_meta) const {
    using Meta = decltype(make_meta(nullptr, nullptr));
    if constexpr (std::is_convertible_v<const GridType&, Grid>) {
      return LaunchOn(kernel, grid, queue);
    } else if constexpr (std::is_invocable_r_v<Grid, const GridType&, Meta>) {
      const auto callable = [&](const Value* computed, const Value* tuned) {
        return Grid(grid(make_meta(computed, tuned)));
      };
      if constexpr (kDecorated) {
        Request request = MakeRequest(queue);
        request.callable = &callable;
        request.make_grid = [](const Request& self, const Value* tuned,
                               Grid* sizes) {
          const auto* own = static_cast<decltype(&callable)>(self.callable);
          return CallForGrid(*own, self.computed, tuned, sizes);
        };
        return ToStatus(kernel.Launch(request));
      } else {
        // The callable must not see a constant that was never set.
        if (unset_) return Prepare(kernel);
        Grid sizes{0};
        return CallForGrid(callable, nullptr, nullptr, &sizes)
                   ? LaunchOn(kernel, sizes, queue)
                   : ToStatus(kernel.GridCallableThrew());
      }
    } else {
      static_assert(sizeof(GridType) == 0,
                    "'grid' must be {x, y, z} in integers, or a callable that "
                    "takes the launch's constants and returns a Grid.");
      return {};
    }
  }

  template <typename KernelType>
  INFINI_JIT_INLINE Status Prepare(KernelType&& kernel,
                                   VariantInfo* info = nullptr) const {
    return ToStatus(kernel.Prepare(MakeRequest(Queue(nullptr)), info));
  }

 private:
  INFINI_JIT_INLINE Request MakeRequest(const Queue& queue) const {
    Request request{buffers_.key, buffers_.values, buffers_.parameters,
                    queue.handle};
    request.composites = composites_;
    request.places = places_;
    request.extents = buffers_.extents;
    request.inputs = buffers_.decoration.inputs;
    request.computed = buffers_.computed;
    request.batch = queue.batch;
    return request;
  }

  template <typename KernelType>
  INFINI_JIT_INLINE Status LaunchOn(KernelType& kernel, const Grid& grid,
                                    const Queue& queue) const {
    if (kDecorated || composites_ != 0 || places_ != 0) {
      Request request = MakeRequest(queue);
      request.grid = grid;
      return ToStatus(kernel.Launch(request));
    }
    if (queue.batch != nullptr) {
      return ToStatus(kernel.Add(grid, queue.batch, buffers_.key,
                                 buffers_.values, buffers_.parameters));
    }
    return ToStatus(kernel.Launch(grid, queue.handle, buffers_.key,
                                  buffers_.values, buffers_.parameters));
  }

  INFINI_JIT_INLINE void AddCode(std::uint8_t code) {
    codes_ |= std::uint64_t{code} << (8 * (arguments_ % 8));
    ++arguments_;
    if (arguments_ % 8 == 0 || arguments_ == kArguments) {
      buffers_.key[(arguments_ - 1) / 8] = codes_ | hints_.Finish();
      codes_ = 0;
    }
  }

  Buffers& buffers_;
  std::size_t arguments_ = 0;
  std::size_t constants_ = 0;
  std::size_t inputs_ = 0;
  std::size_t composites_ = 0;
  std::uint64_t places_ = 0;
  bool unset_ = false;
  std::uint64_t codes_ = 0;
  HintBits hints_;
};

// Returns the field that holds a parameter's Python default.
template <typename Field>
INFINI_JIT_INLINE Field Default(const Field& field) {
  return Field(AsOmitted(Unwrap(field)));
}

// The type of a positional argument that the call left out.
struct Omitted {};

template <typename T>
constexpr bool kGiven = !std::is_same_v<T, Omitted>;

template <typename T, typename... Others>
constexpr bool kIsOneOf = (std::is_same_v<T, Others> || ...);

template <typename T>
constexpr bool IsArgument(Rule rule) {
  return !kGiven<T> || std::is_same_v<T, Argument> ||
         Accepts(rule, KindOf<T, false>());
}

template <typename T>
constexpr bool IsConstant() {
  return !kGiven<T> || std::is_same_v<T, Constant> ||
         KindOf<T, true>() != Kind::kRefused;
}

// Causes no compile error of its own, so that the user sees only the launcher's
// error, which names the parameter.
template <typename Field, typename T>
INFINI_JIT_INLINE void Assign([[maybe_unused]] Field& field,
                              [[maybe_unused]] const T& value) {
  if constexpr (std::is_same_v<T, Field>) {
    field = value;
  } else if constexpr (kGiven<T>) {
    field = Field(ToValue<std::is_same_v<Field, Constant>>(value));
  }
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_CALL_H_
