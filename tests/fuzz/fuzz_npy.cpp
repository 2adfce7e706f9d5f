#include "fuzz/exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  ort_runner::test::accepts(ort_runner::test::parse_npy, {data, size});
  ort_runner::test::accepts(ort_runner::parse_tensor, {data, size});
  return 0;
}
