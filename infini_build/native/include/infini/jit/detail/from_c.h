// The building blocks of a launcher's C functions.
#ifndef INFINI_JIT_DETAIL_FROM_C_H_
#define INFINI_JIT_DETAIL_FROM_C_H_

#include <infini/jit.h>
#include <infini/jit/c.h>
#include <infini/jit/detail/abi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace infini::jit::detail {
inline namespace INFINI_JIT_ABI {

// Converts the C values of one call to Values, and owns the data that the
// Values point to. Only tuples and descriptors allocate memory.
class INFINI_JIT_HIDDEN CValues {
 public:
  // If the value is not set, the field keeps its default.
  template <typename Field>
  void Assign(Field& field, const infini_jit_value& value) {
    if (value.kind != INFINI_JIT_UNSET) {
      field = Field(Read(value, std::is_same_v<Field, Constant>, 0));
    }
  }

  // Converts a constant to a C value, for the caller's grid function.
  infini_jit_value Give(const Value& value) {
    using rt::support::BitCast;
    const auto integer = static_cast<std::int64_t>(value.bits);
    switch (value.kind) {
      case Kind::kNone:
        return infini_jit_none();
      case Kind::kInt:
        return infini_jit_int(integer);
      case Kind::kHugeInt:
        return infini_jit_make(INFINI_JIT_UINT, 0, integer, 0, nullptr, 0);
      case Kind::kBool:
        return infini_jit_bool(integer != 0 ? 1 : 0);
      case Kind::kFloat:
        return infini_jit_float(BitCast<double>(value.bits));
      case Kind::kDType:
        return infini_jit_dtype(
            static_cast<std::int32_t>(value.bits % kTorchDType));
      case Kind::kString:
        return infini_jit_make(INFINI_JIT_STRING, 0, 0, 0,
                               TextOf(value.bits).data(),
                               TextOf(value.bits).size());
      case Kind::kConstantTuple: {
        auto& items = given_.emplace_front();
        for (std::size_t i = 0; i < TupleSize(value); ++i)
          items.push_back(Give(TupleItem(value, i)));
        return infini_jit_tuple(items.data(), items.size());
      }
      default:
        return {};
    }
  }

 private:
  struct Tuple {
    TupleType type;
    std::vector<Value> items;
  };

  // An invalid value becomes kRefused. The launch then fails with an error that
  // names the argument.
  Value Read(const infini_jit_value& value, bool constant, int depth) {
    constexpr int kDeepest = 32;
    const bool has_dtype = static_cast<unsigned>(value.dtype) < kDTypeCount;
    const auto dtype =
        static_cast<DType>(has_dtype ? value.dtype : kDTypeCount);
    const bool readable =
        depth < kDeepest && (value.address != nullptr || value.size == 0);
    switch (value.kind) {
      case INFINI_JIT_NONE:
        return {Kind::kNone};
      case INFINI_JIT_INT:
        return ToValue<false>(value.integer);
      case INFINI_JIT_UINT:
        return ToValue<false>(static_cast<std::uint64_t>(value.integer));
      case INFINI_JIT_FLOAT:
        return ToValue<false>(value.real);
      case INFINI_JIT_BOOL:
        return ToValue<false>(value.integer != 0);
      case INFINI_JIT_INT64:
        return constant ? ToValue<true>(value.integer)
                        : ToValue<false>(Int64(value.integer));
      case INFINI_JIT_POINTER:
        if (constant) break;
        return ToValue<false>(value.size != 0
                                  ? Pointer(value.address, dtype, value.size)
                                  : Pointer(value.address, dtype));
      case INFINI_JIT_EMPTY:
        if (constant) break;
        return ToValue<false>(Pointer(nullptr, dtype, 0));
      case INFINI_JIT_STRING:
        if (!constant || !readable) break;
        return Intern({static_cast<const char*>(value.address), value.size});
      case INFINI_JIT_DTYPE:
        if (!constant || !has_dtype) break;
        return ToValue<true>(dtype);
      case INFINI_JIT_TUPLE:
        if (!readable) break;
        return ReadTuple(value, constant, depth + 1);
      case INFINI_JIT_DESCRIPTOR:
        if (constant || value.address == nullptr) break;
        return ReadDescriptor(
            *static_cast<const infini_jit_descriptor*>(value.address),
            value.integer != 0);
      case INFINI_JIT_CONSTEXPR: {
        if (constant || depth == 0 || !readable || value.address == nullptr)
          break;
        const auto& item = *static_cast<const infini_jit_value*>(value.address);
        const Value& kept =
            constants_.emplace_front(Read(item, true, depth + 1));
        return {Kind::kConstantItem, reinterpret_cast<std::uintptr_t>(&kept)};
      }
      default:
        break;
    }
    return {Kind::kRefused};
  }

  Value ReadTuple(const infini_jit_value& value, bool constant, int depth) {
    Tuple& tuple = tuples_.emplace_front();
    std::vector<StoredItem> stored;
    for (std::size_t i = 0; i < value.size; ++i) {
      tuple.items.push_back(
          Read(static_cast<const infini_jit_value*>(value.address)[i], constant,
               depth));
      stored.push_back(Stored(tuple.items.back()));
    }
    if (constant) return InternTuple(stored.data(), stored.size());
    tuple.type = {value.size, [](const void* items, std::size_t index) {
                    return static_cast<const Value*>(items)[index];
                  }};
    return {Kind::kArgumentTuple,
            reinterpret_cast<std::uintptr_t>(tuple.items.data()), kNoDType,
            reinterpret_cast<std::uintptr_t>(&tuple.type)};
  }

  Value ReadDescriptor(const infini_jit_descriptor& given, bool to_tf32) {
    const auto rank = static_cast<std::size_t>(given.rank);
    // A rank that is too large becomes 0, and the launch then reports the
    // invalid rank.
    const auto sizes = [&](const std::int64_t* first) {
      return Sizes(
          std::vector(first, first + (rank <= Sizes::kMaxRank ? rank : 0)));
    };
    const auto dtype =
        static_cast<DType>(std::min<unsigned>(given.dtype, kDTypeCount));
    return ToValue<false>(descriptors_.emplace_front(
        Pointer(given.base, dtype), sizes(given.shape), sizes(given.strides),
        sizes(given.block_shape),
        given.pads_with_nan != 0 ? Padding::kNan : Padding::kZero, to_tf32));
  }

  std::forward_list<Tuple> tuples_;
  std::forward_list<Value> constants_;
  std::forward_list<TensorDescriptor> descriptors_;
  std::forward_list<std::vector<infini_jit_value>> given_;
};

INFINI_JIT_INLINE Workspace& FromC(infini_jit_workspace* workspace) {
  static_assert(sizeof(infini_jit_workspace) == sizeof(Workspace));
  return *reinterpret_cast<Workspace*>(workspace);
}

// The operator reports an invalid rank or dtype.
INFINI_JIT_HIDDEN inline Tensor FromC(const infini_jit_tensor* tensor) {
  if (tensor == nullptr) return {};
  const auto rank = std::min<std::size_t>(tensor->rank, Shape::kMaxRank + 1);
  Shape shape;
  Shape strides;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    shape.Add(tensor->shape[axis % Shape::kMaxRank]);
    strides.Add(tensor->strides[axis % Shape::kMaxRank]);
  }
  const Pointer data(tensor->data, static_cast<DType>(std::min<unsigned>(
                                       tensor->dtype, kDTypeCount)));
  return tensor->has_strides != 0 ? Tensor(data, shape, strides)
                                  : Tensor(data, shape);
}

INFINI_JIT_INLINE void ToC(const ResultInfo& info, infini_jit_tensor* tensor) {
  if (tensor == nullptr) return;
  tensor->dtype = static_cast<std::int32_t>(info.dtype);
  tensor->rank =
      info.is_none ? -1 : static_cast<std::int32_t>(info.shape.rank());
  tensor->has_strides = 0;
  std::copy(info.shape.begin(), info.shape.end(), tensor->shape);
}

// Runs `call`, whose parameter is a CValues. Copies as much of the error
// message as fits into `message`.
template <typename Call>
INFINI_JIT_INLINE int AnswerC(bool has_all, char* message, std::size_t size,
                              Call call) noexcept {
  const auto answer = [&](StatusCode code, std::string_view text) {
    if (message != nullptr && size != 0) {
      std::size_t end = std::min(text.size(), size - 1);
      // Do not cut the message inside a UTF-8 character.
      while (end != 0 && end != text.size() && (text[end] & 0xC0) == 0x80)
        --end;
      message[text.copy(message, end)] = '\0';
    }
    return static_cast<int>(code);
  };
  if (!has_all) {
    return answer(
        StatusCode::kInvalidArgument,
        "the pointers to the grid, the arguments and the workspace must not be "
        "null.");
  }
  try {
    CValues values;
    const Status status = call(values);
    return answer(status.code(), status.message());
  } catch (const std::bad_alloc&) {
    return answer(StatusCode::kOutOfResources, "out of memory");
  }
}

}  // namespace INFINI_JIT_ABI
}  // namespace infini::jit::detail

#endif  // INFINI_JIT_DETAIL_FROM_C_H_
