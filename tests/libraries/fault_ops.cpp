// A custom operator, test.Fault, that misbehaves inside the real runtime. Its attribute "action"
// says how, and "at_call" in which inference (counted from 1; 0 is while loading; -1 is in each).
// The actions "slow_..." take 1 ms in every inference, and 10 ms in those that they name.
// "wait" takes "at_call" microseconds in each, and "plan" 30 ms at each new size of its input.
// hold_memory() has the actions that take memory.
#include <onnxruntime_c_api.h>

#ifdef _WIN32
#include <process.h>
#define EXPORTED __declspec(dllexport)
#else
#include <unistd.h>
#define EXPORTED __attribute__((visibility("default")))
#endif

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>
#include <string_view>
#include <thread>
#include <vector>

namespace {

const OrtApi* api = nullptr;

void check(OrtStatus* status) {
  if (status != nullptr) std::abort();
}

void sleep_ms(int count) { std::this_thread::sleep_for(std::chrono::milliseconds(count)); }

// Not a constant, or the compiler would put a trap in the place of the write.
volatile int* volatile nowhere = nullptr;

size_t input_size(OrtKernelContext* context) {
  const OrtValue* input = nullptr;
  OrtTensorTypeAndShapeInfo* shape = nullptr;
  size_t count = 0;
  check(api->KernelContext_GetInput(context, 0, &input));
  check(api->GetTensorTypeAndShape(input, &shape));
  check(api->GetTensorShapeElementCount(shape, &count));
  api->ReleaseTensorTypeAndShapeInfo(shape);
  return count;
}

void lose_in_arena(size_t bytes, OrtKernelContext* context) {
  OrtMemoryInfo* cpu = nullptr;
  OrtAllocator* arena = nullptr;
  void* block = nullptr;
  check(api->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &cpu));
  check(api->KernelContext_GetAllocator(context, cpu, &arena));
  check(api->AllocatorAlloc(arena, bytes, &block));
  std::memset(block, 1, bytes);
  api->ReleaseAllocator(arena);
  api->ReleaseMemoryInfo(cpu);
}

// Counts the processes that have come here, in a file of the working directory.
int64_t count_process() {
  std::ofstream("processes.txt", std::ios::app) << '.';
  return std::ifstream("processes.txt", std::ios::ate).tellg();
}

struct Kernel {
  std::array<char, 32> action{};
  int64_t at_call = 0;
  std::atomic<int64_t> calls = 0;
  std::set<size_t> sizes;
  std::vector<std::vector<char>> held;

  void pace(int64_t call, OrtKernelContext* context) {
    const std::string_view name = action.data();
    if (name == "wait") std::this_thread::sleep_for(std::chrono::microseconds(at_call));
    if (name == "plan" && sizes.insert(input_size(context)).second) sleep_ms(30);
    if (name == "slow_until") sleep_ms(call < at_call ? 10 : 1);
    if (name == "slow_from") sleep_ms(call < at_call ? 1 : 10);
    if (name == "slow_every") sleep_ms(call % at_call == 0 ? 10 : 1);
  }

  void hold_memory(int64_t call, OrtKernelContext* context) {
    constexpr int64_t kKiB = 1024;
    const std::string_view name = action.data();
    const auto hold = [&](int64_t bytes) { held.emplace_back(static_cast<size_t>(bytes), 1); };
    if (name == "leak") hold(at_call);
    if (name == "leak_mib_every" && call % at_call == 0) hold(kKiB * kKiB);
    if (name == "leak_in_arena") lose_in_arena(static_cast<size_t>(at_call), context);
    if (name == "keep_until" && call <= at_call) hold(64 * kKiB);
    if (name == "hoard") hold(64 * kKiB);
    if (name == "hoard" && call % at_call == 0) held.clear();
    if (name == "keep_briefly") held.clear();
    if (name == "keep_briefly" && call == at_call) hold(48 * kKiB * kKiB);
    if (name == "keep_more_in_process" && call == 1)
      hold((count_process() == at_call ? 48 : 1) * kKiB * kKiB);
  }

  void act() const {
    const std::string_view name = action.data();
    if (name == "sleep") sleep_ms(20);
    if (name == "crash") *nowhere = 1;
    if (name == "kill") std::raise(9);  // SIGKILL, which Windows lacks
    if (name == "exit") std::_Exit(7);
    if (name == "print") std::puts("noise \x1b[31m from a kernel");
    if (name == "environment") {
      std::printf("telemetry off: %s\n", std::getenv("ORT_DISABLE_TELEMETRY"));
    }
    if (name == "hang") {
      std::printf("hanging in process %d\n", ::getpid());
      std::fflush(stdout);
      for (;;) sleep_ms(1000);
    }
  }
};

void* create_kernel(const OrtCustomOp*, const OrtApi*, const OrtKernelInfo* info) {
  auto* kernel = new Kernel;
  size_t size = kernel->action.size();
  check(api->KernelInfoGetAttribute_string(info, "action", kernel->action.data(), &size));
  check(api->KernelInfoGetAttribute_int64(info, "at_call", &kernel->at_call));
  if (kernel->at_call == 0) kernel->act();
  return kernel;
}

void compute(void* state, OrtKernelContext* context) {
  auto* kernel = static_cast<Kernel*>(state);
  const int64_t call = ++kernel->calls;
  kernel->pace(call, context);
  kernel->hold_memory(call, context);
  if (call == kernel->at_call || kernel->at_call < 0) kernel->act();
  const int64_t size = 1;
  OrtValue* output = nullptr;
  void* data = nullptr;
  check(api->KernelContext_GetOutput(context, 0, &size, 1, &output));
  check(api->GetTensorMutableData(output, &data));
  *static_cast<float*>(data) = 1;
}

OrtCustomOp make_operator() {
  OrtCustomOp op{};
  op.version = 13;  // has the fields below, and no later ones
  op.CreateKernel = create_kernel;
  op.KernelCompute = compute;
  op.KernelDestroy = [](void* kernel) { delete static_cast<Kernel*>(kernel); };
  op.GetName = [](const OrtCustomOp*) { return "Fault"; };
  op.GetExecutionProviderType = [](const OrtCustomOp*) -> const char* { return nullptr; };
  op.GetInputTypeCount = op.GetOutputTypeCount = [](const OrtCustomOp*) -> size_t { return 1; };
  op.GetInputType = op.GetOutputType = [](const OrtCustomOp*, size_t) {
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
  };
  op.GetInputCharacteristic =
      op.GetOutputCharacteristic = [](const OrtCustomOp*, size_t) { return INPUT_OUTPUT_REQUIRED; };
  op.GetInputMemoryType = [](const OrtCustomOp*, size_t) { return OrtMemTypeDefault; };
  return op;
}

}  // namespace

extern "C" EXPORTED OrtStatus* RegisterCustomOps(OrtSessionOptions* options,
                                                 const OrtApiBase* base) {
  static const OrtCustomOp kFault = make_operator();
  api = base->GetApi(15);
  OrtCustomOpDomain* domain = nullptr;
  check(api->CreateCustomOpDomain("test", &domain));
  check(api->CustomOpDomain_Add(domain, &kFault));
  return api->AddCustomOpDomain(options, domain);
}
