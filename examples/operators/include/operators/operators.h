// Operators that choose their device and data type at run time.
#ifndef OPERATORS_OPERATORS_H_
#define OPERATORS_OPERATORS_H_

#include <infini/rt.h>

#include <string>
#include <vector>

namespace operators {

using infini::rt::DataType;
using infini::rt::Device;

// `size` elements, in a device's memory. The type is a float of 16 or 32 bits.
struct Vector {
  Device::Type device;
  DataType type;
  void* data;
  int size;
};

// The devices that this build of the library serves.
std::vector<Device::Type> Devices();

// Each gives the reason if it fails, and otherwise an empty string.
std::string Fill(const Vector& out, float value);
std::string Add(const Vector& x, const Vector& y, const Vector& out,
                void* stream);

}  // namespace operators

#endif  // OPERATORS_OPERATORS_H_
