#pragma once

#include "cuda_utils/portability.hpp"

namespace stripunpack {

/// Keeps a kernel's pointer in registers. Otherwise the compiler derives it anew for each access, in five instructions.
template <class T>
STRIPUNPACK_HD T* settled(T* global_pointer) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(global_pointer));
  __builtin_assume(__isGlobal(global_pointer));
#endif
  return global_pointer;
}

}  // namespace stripunpack
