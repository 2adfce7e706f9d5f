#include "fuzz/exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  ort_runner::test::accepts(ort_runner::test::unzip, {data, size});
  return 0;
}
