// The size and the name of each DataType.
#ifndef INFINI_RT_SUPPORT_TYPE_TABLES_H_
#define INFINI_RT_SUPPORT_TYPE_TABLES_H_

#include <infini/rt/support/common.h>
#include <infini/rt/support/enumerators.h>
#include <infini/rt/support/misuse.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace infini::rt {
namespace support {

constexpr std::size_t kDataTypes =
    static_cast<std::size_t>(DataType::kFloat64) + 1;

template <typename Value>
struct ByDataType {
  constexpr Value at(DataType type) const {
    const auto number = static_cast<std::uint8_t>(type);
    if (number >= kDataTypes) {
      INFINI_RT_MISUSE(std::to_string(number) + " is not a DataType.");
    }
    return values[number];
  }

  Value values[kDataTypes];
};

struct DataTypeByName {
  constexpr DataType at(std::string_view name) const {
    std::size_t number = 0;
    while (number < kDataTypes && names.values[number] != name) ++number;
    if (number == kDataTypes) {
      INFINI_RT_MISUSE(
          "'" + std::string(name) +
          "' is not a DataType. Use a name such as float32 or uint8.");
    }
    return static_cast<DataType>(number);
  }

  ByDataType<std::string_view> names;
};

}  // namespace support

constexpr support::ByDataType<std::size_t> kDataTypeToSize{
    {INFINI_RT_DATA_TYPE_SIZES}};
constexpr support::ByDataType<std::string_view> kDataTypeToDesc{
    {INFINI_RT_DATA_TYPE_NAMES}};
constexpr support::DataTypeByName kStringToDataType{kDataTypeToDesc};

}  // namespace infini::rt

#endif  // INFINI_RT_SUPPORT_TYPE_TABLES_H_
