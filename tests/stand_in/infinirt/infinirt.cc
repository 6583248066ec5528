#include <infini/rt.h>

int infini::rt::OnlyInInfiniRT() { return 42; }
