/* The least that times ONNX Runtime: the reference for ort_runner's own overhead.
 *
 * bare_loop LIBRARY MODEL ROWS COLUMNS WARMUP ITERATIONS
 *
 * The model takes a float32 matrix "x" and gives "y". Prints the median, in milliseconds. */
#include <dlfcn.h>
#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const OrtApi* api;

static void check(OrtStatus* status) {
  if (status == NULL) return;
  fprintf(stderr, "%s\n", api->GetErrorMessage(status));
  exit(1);
}

static long long now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int ascending(const void* a, const void* b) {
  const long long difference = *(const long long*)a - *(const long long*)b;
  return (difference > 0) - (difference < 0);
}

int main(int argc, char** argv) {
  if (argc != 7) return 2;
  const int64_t shape[2] = {atoll(argv[3]), atoll(argv[4])};
  const int warmup = atoi(argv[5]);
  const int iterations = atoi(argv[6]);

  setenv("ORT_DISABLE_TELEMETRY", "1", 1);
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == NULL) return 2;
  api = ((const OrtApiBase* (*)(void))dlsym(library, "OrtGetApiBase"))()->GetApi(15);

  OrtEnv* env;
  OrtSessionOptions* options;
  OrtSession* session;
  OrtRunOptions* run_options;
  check(api->CreateEnv(ORT_LOGGING_LEVEL_WARNING, "bare_loop", &env));
  check(api->CreateSessionOptions(&options));
  check(api->SetIntraOpNumThreads(options, 1));
  check(api->CreateSession(env, argv[2], options, &session));
  check(api->CreateRunOptions(&run_options));

  OrtAllocator* allocator;
  OrtValue* input;
  float* data;
  check(api->GetAllocatorWithDefaultOptions(&allocator));
  check(api->CreateTensorAsOrtValue(allocator, shape, 2, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
                                    &input));
  check(api->GetTensorMutableData(input, (void**)&data));
  for (int64_t i = 0; i < shape[0] * shape[1]; ++i) data[i] = (float)rand() / (float)RAND_MAX;

  const char* input_name = "x";
  const char* output_name = "y";
  long long* samples = (long long*)calloc(warmup + iterations, sizeof(long long));
  for (int i = 0; i < warmup + iterations; ++i) {
    OrtValue* output = NULL;
    const long long start = now_ns();
    check(api->Run(session, run_options, &input_name, (const OrtValue* const*)&input, 1,
                   &output_name, 1, &output));
    samples[i] = now_ns() - start;
    api->ReleaseValue(output);
  }
  qsort(samples + warmup, iterations, sizeof(long long), ascending);
  printf("%.6f\n", (double)samples[warmup + (iterations - 1) / 2] / 1e6);
  return 0;
}
