#include "fuzz/exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  ort_runner::test::accepts(ort_runner::test::model_from, {data, size});
  ort_runner::test::accepts(ort_runner::test::plan_model, {data, size});
  return 0;
}
