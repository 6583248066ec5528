// Operators that choose their device and data type at run time.
#ifndef OPERATORS_OPERATORS_H_
#define OPERATORS_OPERATORS_H_

#include <infini/rt.h>

#include <string>
#include <vector>

namespace operators {

using infini::rt::DataType;
using infini::rt::Device;

// An array of `size` elements in a device's memory. `type` must be kFloat16,
// kBFloat16 or kFloat32.
struct Vector {
  Device::Type device;
  DataType type;
  void* data;
  int size;
};

// Returns the devices that this build of the library supports.
std::vector<Device::Type> Devices();

// Each operator returns an empty string on success, and an error message on
// failure.
std::string Fill(const Vector& out, float value);
std::string Add(const Vector& x, const Vector& y, const Vector& out,
                void* stream);

}  // namespace operators

#endif  // OPERATORS_OPERATORS_H_
