#pragma once

#include <optional>

#include "core/json.hpp"
#include "engine/batch_json.hpp"
#include "platform/child_process.hpp"
#include "worker/timing_loop.hpp"

// What the two processes say to each other. Both are the same executable, so it has no version.
//
// A request is {"command": name, "argument": value}. The reply is {"result": value} or
// {"error": message, "cause": Cause, "brief": text}.
namespace ort_runner {

inline constexpr int kWorkerSocket = ChildProcess::kFirstPassed;
inline constexpr int kWorkerSampleBuffer = kWorkerSocket + 1;

// Messages are CBOR, which carries paths and names that are not UTF-8, behind a length.
// Both report a closed peer by their result.
bool send_message(int socket, const Json& message);
std::optional<Json> receive_message(int socket);

Json tensors_to_message(const std::vector<NamedTensor>& tensors);
std::vector<NamedTensor> tensors_from_message(const Json& message);

struct LoadCommand {
  LoadRequest request;
  std::vector<std::string> outputs;
  std::vector<std::string> model_files;
};

#define ORT_RUNNER_MESSAGE NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
ORT_RUNNER_MESSAGE(RuntimeSettings, ort_dylib, log_severity, engine, cpus, tract_dylib, python)
ORT_RUNNER_MESSAGE(RuntimeInfo, version, path, build, load_ms, name)
ORT_RUNNER_MESSAGE(SessionSettings, provider, provider_options, provider_library, threads,
                   inter_op_threads, execution_mode, intra_op_spinning, inter_op_spinning,
                   graph_optimization_level, disable_cpu_arena, disable_mem_pattern, session_config,
                   custom_ops)
ORT_RUNNER_MESSAGE(Domain, low, high, integers, words, whole, period)
ORT_RUNNER_MESSAGE(ValuePattern, domains, stride)
ORT_RUNNER_MESSAGE(InputRecipe, name, type, shape, archive, entry, fill, seed, int_max, values,
                   file, container, items, key_type, origin_name, origin_type)
ORT_RUNNER_MESSAGE(OutputFault, name, is_empty, nans, infinities)
ORT_RUNNER_MESSAGE(LoadRequest, model_path, format, settings, fixed_dims, profile_prefix,
                   optimized_model_path, io_binding, allow_emulation, logs_placement)
ORT_RUNNER_MESSAGE(LoadCommand, request, outputs, model_files)
ORT_RUNNER_MESSAGE(Placement, provider, nodes, operators)
ORT_RUNNER_MESSAGE(ProviderChoice, options, plugin, emulation)
ORT_RUNNER_MESSAGE(LoadResult, load_ms, placement, provider, session_threads)
ORT_RUNNER_MESSAGE(ArenaUse, in_use, most_in_use)
ORT_RUNNER_MESSAGE(MemoryUsage, anonymous_pss, anonymous_rss, anonymous_private_dirty,
                   model_file_pss, model_file_rss, model_file_mapped, other_file_rss, swapped)
ORT_RUNNER_MESSAGE(MemorySnapshot, held, trimmed, heap_returned, peak_rss, peak_was_reset)
#undef ORT_RUNNER_MESSAGE

}  // namespace ort_runner
