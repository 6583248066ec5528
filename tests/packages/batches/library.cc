#include <theirs/mix.h>

bool MixInLibrary(infini::jit::Batch& batch, unsigned* state, int value) {
  return theirs::mix({1}, batch, state, value, 1, 3).ok();
}
