#include "arguments/call_text.h"

#include "arguments/composite.h"
#include "arguments/descriptor.h"
#include "arguments/value_text.h"

namespace infini::jit::detail::INFINI_JIT_RUNTIME {
namespace {

std::string CompositeFault(const Value& value, const Parameter& parameter) {
  const bool tuple = value.kind == Kind::kArgumentTuple;
  if (tuple && parameter.item_rule == nullptr) {
    return "is a tuple, which needs Triton 3.3 or later.";
  }
  const char* fault = nullptr;
  Walk(value, [&](const Value& item) {
    if (item.kind == Kind::kDescriptor && fault == nullptr) {
      fault = DescriptorFault(DescriptorOf(item));
    }
  });
  if (fault == nullptr) {
    return "has an item that is not set, or an item whose element type Triton "
           "does not support.";
  }
  return std::string(tuple ? "has an item that " : "") +
         "is not a valid tensor descriptor: " + fault + '.';
}

std::string Mismatch(const Parameter& parameter, unsigned code) {
  return std::string(code == kCodeOutOfRange
                         ? "does not fit"
                         : "is the wrong kind of value for") +
         " the type in the parameter's annotation (" +
         TypeText(MakeCode(parameter.rule.type), false) + ").";
}

std::string PlaceText(unsigned place) {
  return place == kHost ? "the CPU"
         : place == kOtherKindOfCard
             ? "another kind of device"
             : "card " + std::to_string(place - kFirstCard);
}

}  // namespace

INFINI_JIT_WEAK std::string JoinItems(const NamedItems& items) {
  std::string text;
  for (const auto& [name, value] : items) {
    text.append(text.empty() ? "" : ", ")
        .append(name)
        .append("=")
        .append(value);
  }
  return text;
}

INFINI_JIT_WEAK std::string CallText::Argument(std::size_t index,
                                               bool for_any_device) const {
  const Parameter& parameter = kernel_.parameters[index];
  const std::uint8_t code = CodeAt(request_.key, index);
  if (parameter.role == Role::kConstant) {
    const std::uint64_t* bits =
        request_.key + CodeWords(kernel_.argument_count);
    for (std::size_t i = 0; i < index; ++i) {
      if (kernel_.parameters[i].role == Role::kConstant) ++bits;
    }
    return ConstantText(static_cast<Kind>(code), *bits);
  }
  if (IsComposite(request_, index)) {
    return CompositeText(CompositeAt(request_, index), parameter.item_rule,
                         for_any_device);
  }
  return TypeText(code, for_any_device || parameter.rule.Has(kBoundsRange));
}

INFINI_JIT_WEAK std::string CallText::Computed(std::size_t index) const {
  const Parameter& parameter = kernel_.parameters[index];
  const Value& value = ComputedValue(index);
  if (parameter.role != Role::kArgument) return NumberText(value);
  return TypeText(SpecializeComputed(value, parameter.rule).code,
                  parameter.rule.Has(kBoundsRange));
}

INFINI_JIT_WEAK Status CallText::CheckLimits() const {
  std::size_t descriptors = 0;
  std::size_t items = 0;
  for (std::size_t i = 0; i < kernel_.argument_count; ++i) {
    if (!IsComposite(request_, i)) continue;
    Walk(CompositeAt(request_, i), [&](const Value& value) {
      if (value.kind == Kind::kDescriptor) ++descriptors;
      if (value.kind == Kind::kArgumentTuple) items += TupleSize(value);
    });
  }
  const auto too_many = [](std::size_t limit, const char* what) {
    return Status(StatusCode::kInvalidArgument,
                  "a launch accepts " + std::to_string(limit) + what +
                      " at most, and this call has more.");
  };
  if (descriptors > kMaxDescriptors) {
    return too_many(kMaxDescriptors, " tensor descriptors");
  }
  return items > kMaxItems ? too_many(kMaxItems, " items in tuples") : Status();
}

INFINI_JIT_WEAK Status CallText::CheckArguments() const {
  if (Status status = CheckLimits(); !status.ok()) return status;
  for (std::size_t i = 0; i < kernel_.argument_count; ++i) {
    if (!Argument(i, false).empty()) continue;
    const Parameter& parameter = kernel_.parameters[i];
    const unsigned code = CodeAt(request_.key, i);
    std::string message = "the argument '" + std::string(parameter.name) + "' ";
    if (code == (parameter.role == Role::kConstant
                     ? static_cast<unsigned>(Kind::kUnset)
                     : unsigned{kCodeUnset})) {
      message += "is not set, and the kernel gives it no default.";
    } else if (IsComposite(request_, i)) {
      message += CompositeFault(CompositeAt(request_, i), parameter);
    } else if (parameter.rule.type == kNoDType) {
      message +=
          "has an element type that Triton does not support, or is a string "
          "that could not be stored.";
    } else {
      message += Mismatch(parameter, code);
    }
    return {StatusCode::kInvalidArgument, message};
  }
  return {};
}

INFINI_JIT_WEAK Status CallText::CheckPlaces(unsigned place) const {
  Status status;
  const auto check = [&](std::size_t argument, unsigned found) {
    if (found == kAnyPlace || found == place) return;
    status = {
        StatusCode::kInvalidArgument,
        "the argument '" + std::string(kernel_.parameters[argument].name) +
            "' is a TensorView on " + PlaceText(found) +
            ", but the kernel runs on " + PlaceText(place) +
            ". Give the view its right Device, or copy the tensor. If the "
            "kernel can reach that memory, pass an infini::jit::Pointer."};
  };
  for (const std::uint64_t half : {request_.places, request_.places >> 32}) {
    check((half >> 16) & 0xFFFF, half & 0xFFFF);
  }
  for (std::size_t i = 0; i < kernel_.argument_count; ++i) {
    if (!IsComposite(request_, i)) continue;
    Walk(CompositeAt(request_, i), [&](const Value& value) {
      if (value.kind == Kind::kPointer) check(i, PlaceIn(value.bytes));
    });
  }
  return status;
}

INFINI_JIT_WEAK Status CallText::CheckComputed(bool late) const {
  for (std::size_t i = kernel_.argument_count; i < kernel_.parameters.size;
       ++i) {
    const Parameter& parameter = kernel_.parameters[i];
    if (parameter.late != late || !Computed(i).empty()) continue;
    const Value& value = ComputedValue(i);
    std::string message =
        "the heuristic for '" + std::string(parameter.name) + "' ";
    if (value.kind == Kind::kError) {
      message += "fails for these arguments: ";
      message.append(rt::support::BitCast<const char*>(value.bits)).append(".");
    } else if (value.kind == Kind::kWideInt) {
      message += "returns a number that needs more than 64 bits.";
    } else if (parameter.rule.type != kNoDType) {
      message += "returns a value that ";
      message +=
          Mismatch(parameter, SpecializeComputed(value, parameter.rule).code);
    } else {
      message += "returns a kind of value that this parameter does not accept.";
    }
    return {StatusCode::kInvalidArgument, message};
  }
  return {};
}

INFINI_JIT_WEAK std::string CallText::Signature(const Config* config) const {
  std::string text;
  const auto add = [&text](const std::string& item) {
    text.append(text.empty() || item.empty() ? "" : ", ").append(item);
  };
  for (std::size_t i = 0; i < kernel_.item_count; ++i) {
    const Parameter& parameter = kernel_.parameters[i];
    if (i < kernel_.argument_count) {
      add(Argument(i, false));
    } else if (config != nullptr || !parameter.late) {
      add(parameter.name + ('=' + Computed(i)));
    }
  }
  if (config != nullptr) add(config->suffix);
  return text;
}

INFINI_JIT_WEAK NamedItems CallText::Arguments() const {
  NamedItems items;
  for (std::size_t i = 0; i < kernel_.argument_count; ++i) {
    items.emplace_back(kernel_.parameters[i].name, Argument(i, true));
  }
  return items;
}

INFINI_JIT_WEAK NamedItems CallText::HeuristicInputs() const {
  NamedItems items;
  if (kernel_.decorators == nullptr) return items;
  const Value* value = request_.inputs;
  for (const Input& input : kernel_.decorators->inputs) {
    const Parameter& parameter = kernel_.parameters[input.argument];
    const std::string text = NumberText(*value++);
    if (input.read && parameter.role == Role::kArgument && !text.empty() &&
        text != "None") {
      items.emplace_back(parameter.name, text);
    }
  }
  value = request_.computed + FirstCardFact(kernel_);
  for (const CardFact fact : kernel_.decorators->card_facts) {
    items.emplace_back(kCardFactNames[static_cast<int>(fact)],
                       NumberText(*value++));
  }
  return items;
}

INFINI_JIT_WEAK NamedItems CallText::TuningKey() const {
  NamedItems items;
  for (std::size_t i = kernel_.item_count; i < kernel_.parameters.size; ++i) {
    if (ComputedValue(i).kind == Kind::kDefault) continue;
    items.emplace_back(kernel_.parameters[i].name, Computed(i));
  }
  for (std::size_t i = 0; i < kernel_.argument_count; ++i) {
    const std::string item = Argument(i, false);
    if (item[0] == '*' || CodeAt(request_.key, i) == kCodeDescriptor) {
      items.emplace_back(kernel_.parameters[i].name,
                         item.substr(0, item.find(':')));
    }
  }
  return items;
}

// If a kernel has a pruner, request_.inputs has all of its arguments.
INFINI_JIT_WEAK NamedItems CallText::Values(const AddressMap& shown) const {
  NamedItems items;
  for (std::size_t i = 0; i < kernel_.item_count; ++i) {
    if (kernel_.parameters[i].late) continue;
    const Value& value =
        i < kernel_.argument_count ? request_.inputs[i] : ComputedValue(i);
    if (i < kernel_.argument_count && value.bytes == kOmitted) continue;
    items.emplace_back(kernel_.parameters[i].name, ValueText(value, shown));
  }
  return items;
}

}  // namespace infini::jit::detail::INFINI_JIT_RUNTIME
