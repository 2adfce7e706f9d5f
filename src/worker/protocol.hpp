#pragma once

#include <optional>

#include "engine/messages.hpp"
#include "platform/channel.hpp"
#include "worker/steps/loop_messages.hpp"
#include "worker/workload.hpp"

// What the two processes say to each other. Both are the same executable, so it has no version.
//
// A request is {"command": name, "argument": value}. The reply is {"result": value} or
// {"error": message, "cause": Cause, "brief": text}.
namespace ort_runner {

// Messages are CBOR, which carries paths and names that are not UTF-8.
// Both report a closed peer by their result.
bool send_message(const Channel& channel, const Json& message);
std::optional<Json> receive_message(const Channel& channel);

Json tensors_to_message(const std::vector<NamedTensor>& tensors);
std::vector<NamedTensor> tensors_from_message(const Json& message);

ORT_RUNNER_MESSAGE(RuntimeInfo, version, path, build, load_ms, name)
ORT_RUNNER_MESSAGE(Domain, low, high, integers, words, whole, period)
ORT_RUNNER_MESSAGE(ValuePattern, domains, stride)
ORT_RUNNER_MESSAGE(InputRecipe, name, type, shape, archive, entry, row, fill, seed, int_max, values,
                   file, container, items, key_type, origin_name, origin_type, samples)
ORT_RUNNER_MESSAGE(OutputFault, name, is_empty, nans, infinities, first_call, calls)
ORT_RUNNER_MESSAGE(Workload, models, files, step, wiring, outputs, audio_output, tapped)
ORT_RUNNER_MESSAGE(StageLoad, load_ms, bytes)
ORT_RUNNER_MESSAGE(Placement, provider, nodes, operators)
ORT_RUNNER_MESSAGE(ProviderChoice, options, plugin, emulation)
ORT_RUNNER_MESSAGE(LoadResult, load_ms, placement, provider, session_threads, stages, parts)
ORT_RUNNER_MESSAGE(ArenaUse, in_use, most_in_use, reserved)
ORT_RUNNER_MESSAGE(MemoryLevel, resident, heap, arena)
ORT_RUNNER_MESSAGE(MemoryLevels, warm, now)
ORT_RUNNER_MESSAGE(MemoryUsage, anonymous_pss, anonymous_rss, anonymous_private_dirty,
                   model_file_pss, model_file_rss, model_file_mapped, other_file_rss, swapped,
                   committed)
ORT_RUNNER_MESSAGE(MemorySnapshot, held, trimmed, heap_returned, peak_rss, peak_was_reset, terms)

}  // namespace ort_runner
