#include <bit>

#include "core/clock.hpp"
#include "engine/engine.hpp"
#include "engine/failures.hpp"
#include "engine/tract/linked_model.hpp"
#include "engine/tract/tract_values.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

// The shapes in the file were recorded for other sizes, and would clash with those of the inputs.
TractHandle parse_file(const TractLibrary& tract, const std::string& path) {
  const auto onnx = tract.create(tract->onnx_destroy, tract->onnx_create);
  if (tract->onnx_load_with_options == nullptr) {
    return tract.create(tract->inference_model_destroy, tract->onnx_load, onnx.get(), path.c_str());
  }
  return tract.create(tract->inference_model_destroy, tract->onnx_load_with_options, onnx.get(),
                      path.c_str(), R"({"ignore_value_info": true})");
}

TractHandle parse_bytes(const TractLibrary& tract, std::string_view bytes) {
  if (tract->onnx_load_buffer != nullptr) {
    const auto onnx = tract.create(tract->onnx_destroy, tract->onnx_create);
    return tract.create(tract->inference_model_destroy, tract->onnx_load_buffer, onnx.get(),
                        bytes.data(), bytes.size());
  }
  // Older versions need a path, and Android lets no shell open a file in memory by its name.
  StagedFile file(std::filesystem::temp_directory_path() / "model.onnx",
                  StagedFile::Holds::kNothingToSweep);
  file.append(bytes);
  return parse_file(tract, file.path().string());
}

class TractSession final : public Session {
 public:
  // tract optimises for the shapes of the data sets, and refuses others.
  TractSession(const TractLibrary& tract, const std::string& path, const LoadData& data)
      : tract_(tract) {
    const auto start = Clock::now();
    TractHandle parsed = data.model ? parse_bytes(tract, *data.model) : parse_file(tract, path);
    set_facts(parsed.get(), data.sets);
    // Each step frees what it is given, even if it fails.
    TractObject* inferred = parsed.release();
    TractObject* typed = nullptr;
    tract.check(tract->inference_model_into_model(&inferred, &typed));
    runnable_ = tract.create(tract->runnable_release, tract->model_into_runnable, &typed);
    loaded = {.load_ms = ms_since(start)};
  }

  // tract names an output after its node, so outputs go by their position in the model.
  void bind(const Values&, Values& outputs) override {
    if (outputs.all().size() == output_count_) return;
    throw run_failed("tract sees {} outputs, and the model has {}", output_count_,
                     outputs.all().size());
  }

  // Not on a state that is kept, which would start a recurrent layer where the last call ended.
  void run(const Values& inputs, Values& outputs) override {
    try {
      tract_.check(tract_->runnable_run(runnable_.get(), inputs.array<TractObject>(),
                                        outputs.array<TractObject>()));
    } catch (const Error& error) {
      throw inference_error(error.what());
    }
  }

  std::string end_profile() override { throw run_failed("tract writes no trace"); }

 private:
  void set_facts(TractObject* model, std::span<const DataSet> sets) {
    const std::vector<std::string> facts = tract_facts(sets);
    std::size_t count = 0;
    tract_.check(tract_->inference_model_input_count(model, &count));
    for (std::size_t i = 0; i < count; ++i) {
      char* text = nullptr;
      tract_.check(tract_->inference_model_input_name(model, i, &text));
      const std::string name = text;
      tract_->free_cstring(text);
      // Inputs go by their position too.
      if (i >= facts.size() || sets.front()[i].name != name)
        throw run_failed("it wants a value for '{}'", name);
      const auto fact = tract_.create(tract_->inference_fact_destroy, tract_->inference_fact_parse,
                                      model, facts[i].c_str());
      tract_.check(tract_->inference_model_set_input_fact(model, i, fact.get()));
    }
    tract_.check(tract_->inference_model_output_count(model, &output_count_));
    for (std::size_t i = 0; i < output_count_; ++i) {
      tract_.check(tract_->inference_model_set_output_fact(model, i, nullptr));
    }
  }

  const TractLibrary& tract_;
  TractHandle runnable_;
  std::size_t output_count_ = 0;
};

class TractEngine final : public Engine {
 public:
  explicit TractEngine(const RuntimeSettings& settings) : tract_(settings.tract_dylib) {
    info = {.version = tract_->version(),
            .path = tract_.path(),
            .build = tract_.has_old_names() ? "C API from before 0.23" : "C API of 0.23",
            .name = "tract"};
  }

  void release(Value value) override {
    TractRelease{tract_->tensor_destroy}(std::bit_cast<TractObject*>(value));
  }

  std::optional<Shape> shape_of(Value value) override {
    try {
      return shape_in_tract(tract_, std::bit_cast<TractObject*>(value));
    } catch (const Error&) {
      return std::nullopt;  // a type that the C API cannot show does not spoil the timing
    }
  }

  void copy_tensors(const std::string& name, Value value,
                    std::vector<NamedTensor>& copies) override {
    try {
      copies.push_back({name, view_of(value).copy()});
    } catch (const Error& error) {
      throw run_failed("tract {} cannot hand over the output '{}': {}", info.version, name,
                       error.what());
    }
  }

  TensorView view_of(Value value) override {
    return view_in_tract(tract_, std::bit_cast<TractObject*>(value));
  }

  Value make_zeros(ElementType type, const Shape& shape) override {
    NamedTensor zeros{"", Tensor(type, shape)};
    std::ranges::fill(zeros.tensor.bytes(), 0);
    return make_value(zeros);
  }

  std::unique_ptr<Session> load(const LoadRequest& request, const LoadData& data) override {
    if (const std::string& provider = request.settings.provider; provider != "cpu") {
      throw unavailable_error(provider, run_failed("tract runs only on the CPU here"));
    }
    const LinkedModel model(data.model ? "" : request.model_path);
    try {
      return std::make_unique<TractSession>(tract_, model.path(), data);
    } catch (const Error& error) {
      if (data.model) throw;
      if (contains(error.what(), "outside the model directory")) {
        throw run_failed(
            "tract {} cannot load the model: {}\nIf you trust that file, put it beside the model: "
            "`cp -rL` copies a folder with what its links point to.",
            info.version, error.what());
      }
      throw run_failed(
          "tract {} cannot load the model: {}\ntract has fewer operators and types than ONNX "
          "Runtime. If the model runs with --engine ort, try a newer --tract-dylib.",
          info.version, error.what());
    }
  }

 private:
  // None for a type that tract lacks, which load() refuses.
  Value make_value(NamedTensor& input) override {
    return std::bit_cast<Value>(copy_to_tract(tract_, input).release());
  }

  TractLibrary tract_;
};

}  // namespace

std::unique_ptr<Engine> open_tract(const RuntimeSettings& settings) {
  return std::make_unique<TractEngine>(settings);
}

}  // namespace ort_runner
