#pragma once

#include "result/reading.hpp"
#include "spec/input_plan.hpp"

// The parts of a report that say what was measured, and on what.
namespace ort_runner {

using Counts = std::map<std::string, std::int64_t>;
using AxisNames = std::vector<std::optional<std::string>>;

// clang-format off
struct RuntimeResult {
  FIELD(std::string, name, "Its name.");
  FIELD(std::string, version, "Its version.");
  FIELD(std::string, path, "The library that was loaded, or the Python package's folder.");
  FIELD(std::string, build, "Its own description of how it was built. For Python, also the interpreter. tract has none, so this names its C API.");

  bool operator==(const RuntimeResult&) const = default;
};

struct SystemResult {
  FIELD(Reading<std::string>, device, "The name of the board or computer.");
  FIELD(Reading<std::string>, os, "The operating system.");
  FIELD(std::string, kernel, "The kernel's name and release.");
  FIELD(std::string, architecture, "The processor architecture, as the kernel names it.");
  FIELD(Reading<std::string>, cpu, "The processor's name; on Android, after the SoC's.");
  FIELD(std::int64_t, logical_cpus, "Logical CPUs that are online.");
  FIELD(std::int64_t, usable_cpus, "CPUs that the run could use, given its affinity mask and cgroup quota.");
  FIELD(Reading<std::uint64_t>, memory_bytes, "The device's total memory.");
  FIELD(bool, emulated, "True if the CPU or the accelerator is emulated. No figure then says anything of real hardware.");
  FIELD(KeyValues, android_properties, "Android's system properties about the device; empty elsewhere.");
  FIELD(std::string, ort_runner_version, "The version of the program that wrote this.");
  FIELD(std::optional<std::string>, bundle_source, "'prebuilt' or 'build' when ort_device chose the program; else null.");
  FIELD(Reading<RuntimeResult>, runtime, "The inference runtime.");
};

struct FileResult {
  FIELD(std::string, path, "The file's absolute path on the device.");
  FIELD(std::uint64_t, size_bytes, "The size of that file alone.");
  FIELD(Reading<std::string>, content_hash, "Its XXH3 128-bit hash, as `xxhsum -H2` prints it.");
};

struct WeightsOfType {
  FIELD(std::string, dtype, "The type.");
  FIELD(std::uint64_t, elements, "Its stored elements.");
  FIELD(std::uint64_t, size_bytes, "Their size.");
};

struct LargeWeight {
  FIELD(std::string, name, "The tensor's name.");
  FIELD(std::string, dtype, "Its type.");
  FIELD(Shape, shape, "Its shape.");
  FIELD(std::uint64_t, size_bytes, "Its size.");
};

struct WeightsResult {
  FIELD(Reading<Count>, parameters, "Their elements. The packed weights of MatMulNBits count one by one, and the scales of quantised blocks not at all.");
  FIELD(Reading<std::uint64_t>, size_bytes, "Their size as stored; memory.weights has what they take once loaded.");
  FIELD(std::vector<WeightsOfType>, by_type, "The same for each element type.");
  FIELD(std::vector<LargeWeight>, largest, "The five largest tensors.");
};

struct ModelResult {
  FIELD_AS(FileResult, file, "", "");
  FIELD(std::string, format, "'onnx' or 'ort'.");
  FIELD(std::optional<std::string>, folder, "The folder that was named. The file is then its last stage's, and the weights are those of all stages.");
  FIELD(std::optional<std::string>, variant, "Which of that folder's files were taken.");
  FIELD(std::optional<HubModel>, hub, "For a model that was named as hf://; else null.");
  FIELD(std::vector<FileResult>, external_data, "The files that hold weights, a compiled context or an earlier stage, outside the model file.");
  FIELD(std::int64_t, ir_version, "The version of the ONNX file format.");
  FIELD(Counts, opsets, "The version of each operator set that the model imports, by its domain.");
  FIELD(std::string, producer_name, "The exporter.");
  FIELD(std::string, producer_version, "The exporter's version.");
  FIELD(std::string, domain, "The model's namespace, as its author set it.");
  FIELD(std::int64_t, model_version, "The model's version, as its author set it.");
  FIELD(std::string, description, "The model's doc string.");
  FIELD(std::string, graph_name, "The main graph's name.");
  FIELD(std::uint64_t, node_count, "Nodes in the file's main graph, before any optimisation.");
  FIELD(KeyValues, metadata, "The model's metadata properties. They are its author's text, not ort_runner's.");
  FIELD_IF_ANY(std::string, compiled_for, "The provider that compiled it; absent from a model that is not compiled.");
  FIELD(WeightsResult, weights, "The numeric tensors that its files store: initializers and constants, in subgraphs too.");
};

struct EffectiveConfig {
  FIELD(AxisSizes, dims, "The named axes that had one size in all inputs.");
  FIELD(AxisSizes, fixed_dims, "The axes that the session was optimised for.");
  FIELD(std::optional<KeyValues>, provider_options, "What the provider was given, with ort_runner's defaults.");
  FIELD(std::optional<std::string>, provider_library, "The plugin that supplied the provider, given or found; null if the runtime has it inside.");
  FIELD(std::optional<std::int64_t>, session_threads, "The threads that loading started, counted, plus the calling one. On the CPU in sequential mode, this is the intra-op count.");
  FIELD(KeyValues, environment, "Environment variables that replace the runtime's default thread counts.");
};

struct Config {
  FIELD_AS(Case, asked, "", "");
  FIELD(EffectiveConfig, effective, "What came of the flags.");
};

struct InputResult {
  FIELD(std::string, name, "The input's name.");
  FIELD(std::string, dtype, "Its type.");
  FIELD(std::optional<Shape>, declared_shape, "Its shape in the model, with -1 for an open axis; null for an unknown rank.");
  FIELD(std::optional<AxisNames>, symbolic_dims, "The name of each axis, or null.");
  FIELD(Shape, shape, "The shape that was used. For a sequence, that of its items; for a map, the number of its keys.");
  FIELD(std::vector<std::size_t>, default_axes, "Positions of the axes that were left at config.default_dim.");
  FIELD(std::vector<std::size_t>, guessed_axes, "Positions of the axes whose size was chosen because the default does not suit the model.");
  FIELD(bool, values_guessed, "Whether its values come from its name or from trying, and not from the graph or a flag.");
  FIELD(std::string, source, "'generated' or 'file'.");
  FIELD(std::string, reason, "Which values it got, and why.");
  FIELD(std::optional<std::string>, content_hash, "XXH3 128-bit hash of the data, row-major and little-endian; null if it was never made.");
  FIELD(std::vector<std::size_t>, batch_axes, "Positions of the open axes that count as a batch, for which 1 is a real size.");

  bool is_read() const { return source == "file"; }
};

struct InputSearch {
  FIELD(std::int64_t, trials, "The inferences that it tried.");
  FIELD(double, duration_ms, "How long it took, loading included.");
  FIELD(bool, found, "Whether it found inputs that run.");
  FIELD(std::string, first_error, "What the planned inputs had caused.");
};

struct DataSetResult {
  FIELD(std::string, name, "Its file or folder or, for a --dim with several sizes, those sizes.");
  FIELD(std::vector<Shape>, shapes, "Those of its inputs, in the order of 'inputs'.");
  FIELD(std::optional<std::string>, content_hash, "A hash of its inputs' hashes, whatever their names and order; null if it was never made.");
};

struct InputPlanResult {
  FIELD(std::size_t, data_sets, "How many sets of inputs there are. They take turns, one inference each; latency.sample_sets has their order.");
  FIELD(std::size_t, data_sets_timed, "How many of them have samples. Where time allowed no whole pass, those are spread across the range.");
  FIELD(std::vector<DataSetResult>, sets, "Each of them; empty if there is only one.");
  FIELD(std::vector<ValueDependence>, value_dependent_nodes, "The nodes whose work depends on the values of the inputs. Not looked for with --inputs.");
  FIELD(std::optional<InputSearch>, search, "The search that followed when the planned inputs did not run, in a process of its own; else null.");
};

struct OutputResult {
  FIELD(std::string, name, "The output's name.");
  FIELD(std::string, dtype, "Its type.");
  FIELD(std::optional<Shape>, shape, "Its shape for the first data set; null if it is no tensor or the run failed.");
};
// clang-format on

}  // namespace ort_runner
