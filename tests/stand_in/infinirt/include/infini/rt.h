#pragma once

#include <infini/rt/cpu/runtime_.h>
#include <infini/rt/hygon/runtime_.h>

namespace infini::rt {
int OnlyInInfiniRT();
}
