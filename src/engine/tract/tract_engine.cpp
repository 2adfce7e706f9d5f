#include <fstream>

#include "core/clock.hpp"
#include "engine/engine.hpp"
#include "engine/failures.hpp"
#include "engine/tract/tract_values.hpp"
#include "model/tiny_model.hpp"
#include "platform/file.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

using Sets = std::span<const std::vector<NamedTensor>>;

// tract's copies of the data sets, by where the originals are.
using Copies = std::map<const NamedTensor*, TractInputs>;

// The shapes in the file were recorded for other sizes, and would clash with those of the inputs.
TractHandle parse_file(const TractLibrary& tract, const std::string& path) {
  const auto onnx = tract.create(tract->onnx_destroy, tract->onnx_create);
  if (tract->onnx_load_with_options == nullptr) {
    return tract.create(tract->inference_model_destroy, tract->onnx_load, onnx.get(), path.c_str());
  }
  return tract.create(tract->inference_model_destroy, tract->onnx_load_with_options, onnx.get(),
                      path.c_str(), R"({"ignore_value_info": true})");
}

TractHandle parse_bytes(const TractLibrary& tract, const std::string& bytes) {
  if (tract->onnx_load_buffer != nullptr) {
    const auto onnx = tract.create(tract->onnx_destroy, tract->onnx_create);
    return tract.create(tract->inference_model_destroy, tract->onnx_load_buffer, onnx.get(),
                        bytes.data(), bytes.size());
  }
  // Older versions need a path, and Android lets no shell open a file in memory by its name.
  const ScratchFolder folder(std::filesystem::temp_directory_path());
  std::ofstream(folder.path() / "tiny.onnx", std::ios::binary) << bytes;
  return parse_file(tract, folder.path() / "tiny.onnx");
}

class TractSession final : public Session {
 public:
  // tract optimises for the shapes of `sets`, and refuses others.
  TractSession(const TractLibrary& tract, const std::function<TractHandle()>& parse, Sets sets,
               const Copies& copies)
      : tract_(tract), copies_(copies) {
    const auto start = Clock::now();
    TractHandle parsed = parse();
    set_facts(parsed.get(), tract_facts(sets));
    // Each step frees what it is given, even if it fails.
    TractObject* inferred = parsed.release();
    TractObject* typed = nullptr;
    tract.check(tract->inference_model_into_model(&inferred, &typed));
    runnable_ = tract.create(tract->runnable_release, tract->model_into_runnable, &typed);
    result_ = {.load_ms = ms_since(start), .session_threads = 1};
  }
  TractSession(const TractSession&) = delete;
  TractSession& operator=(const TractSession&) = delete;
  ~TractSession() override { release_outputs(); }

  const LoadResult& load_result() const override { return result_; }

  // tract names an output after its node, so outputs go by their position in the model.
  void bind(std::span<NamedTensor> inputs, const std::vector<std::string>& outputs) override {
    release_outputs();
    if (outputs.size() != outputs_.size()) {
      throw run_failed("tract sees {} outputs, and the model has {}", outputs_.size(),
                       outputs.size());
    }
    output_names_ = outputs;
    for (std::size_t i = 0; i < input_names_.size(); ++i) {
      inputs_[i] = copies_.at(inputs.data()).at(input_names_[i]).get();
    }
  }

  // Not on a state that is kept, which would start a recurrent layer where the last call ended.
  void run() override {
    try {
      tract_.check(tract_->runnable_run(runnable_.get(), inputs_.data(), outputs_.data()));
    } catch (const Error& error) {
      throw inference_error(error.what());
    }
  }

  std::vector<std::optional<Shape>> output_shapes() const override {
    std::vector<std::optional<Shape>> shapes(outputs_.size());
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      try {
        if (outputs_[i] != nullptr) shapes[i] = shape_in_tract(tract_, outputs_[i]);
      } catch (const Error&) {
        shapes[i].reset();  // a type that the C API cannot show does not spoil the timing
      }
    }
    return shapes;
  }

  std::vector<NamedTensor> copy_outputs() const override {
    std::vector<NamedTensor> copies;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      try {
        copies.push_back({output_names_[i], copy_from_tract(tract_, outputs_[i])});
      } catch (const Error& error) {
        throw run_failed("tract {} cannot hand over the output '{}': {}", tract_->version(),
                         output_names_[i], error.what());
      }
    }
    return copies;
  }

  void release_outputs() override {
    for (TractObject*& output : outputs_) {
      if (output != nullptr) tract_->tensor_destroy(&output);
    }
  }

  std::string end_profile() override { throw run_failed("tract writes no trace"); }

 private:
  void set_facts(TractObject* model, const std::map<std::string, std::string>& facts) {
    std::size_t count = 0;
    tract_.check(tract_->inference_model_input_count(model, &count));
    // One more, since tract refuses a null array even for a model without inputs.
    inputs_.resize(count + 1);
    for (std::size_t i = 0; i < count; ++i) {
      char* name = nullptr;
      tract_.check(tract_->inference_model_input_name(model, i, &name));
      const auto text = facts.find(input_names_.emplace_back(name));
      tract_->free_cstring(name);
      if (text == facts.end()) throw run_failed("it wants a value for '{}'", input_names_.back());
      const auto fact = tract_.create(tract_->inference_fact_destroy, tract_->inference_fact_parse,
                                      model, text->second.c_str());
      tract_.check(tract_->inference_model_set_input_fact(model, i, fact.get()));
    }
    tract_.check(tract_->inference_model_output_count(model, &count));
    outputs_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      tract_.check(tract_->inference_model_set_output_fact(model, i, nullptr));
    }
  }

  const TractLibrary& tract_;
  const Copies& copies_;
  LoadResult result_;
  TractHandle runnable_;
  std::vector<std::string> input_names_;
  std::vector<std::string> output_names_;
  std::vector<TractObject*> inputs_;
  std::vector<TractObject*> outputs_;
};

void require_cpu(const std::string& provider) {
  if (provider == "cpu") return;
  throw unavailable_error(provider, run_failed("tract runs only on the CPU here"));
}

class TractEngine final : public Engine {
 public:
  TractEngine(const RuntimeSettings& settings, Clock::time_point start)
      : tract_(settings.tract_dylib),
        info_{.version = tract_->version(),
              .path = tract_.path(),
              .build = tract_.has_old_names() ? "C API from before 0.23" : "C API of 0.23",
              .load_ms = ms_since(start),
              .name = "tract"} {}

  const RuntimeInfo& info() const override { return info_; }

  void take_inputs(Sets sets) override {
    sets_ = sets;
    copies_.clear();
    for (const auto& set : sets) copies_[set.data()] = copy_to_tract(tract_, set);
  }

  std::unique_ptr<Session> load(const LoadRequest& request) override {
    require_cpu(request.settings.provider);
    try {
      return std::make_unique<TractSession>(
          tract_, [&] { return parse_file(tract_, request.model_path); }, sets_, copies_);
    } catch (const Error& error) {
      throw run_failed(
          "tract {} cannot load the model: {}\ntract has fewer operators and types than ONNX "
          "Runtime. If the model runs with --engine ort, try a newer --tract-dylib.",
          info_.version, error.what());
    }
  }

  std::unique_ptr<Session> run_tiny_model(const LoadRequest& request) override {
    require_cpu(request.settings.provider);
    TinyModel tiny = make_tiny_model();
    std::vector<NamedTensor> inputs;
    inputs.push_back(std::move(tiny.input));
    tiny_copies_[inputs.data()] = copy_to_tract(tract_, inputs);
    auto session = std::make_unique<TractSession>(
        tract_, [&] { return parse_bytes(tract_, tiny.bytes); }, Sets(&inputs, 1), tiny_copies_);
    session->bind(inputs, {tiny.output});
    session->run();
    session->release_outputs();
    return session;
  }

 private:
  TractLibrary tract_;
  RuntimeInfo info_;
  Sets sets_;
  Copies copies_;
  Copies tiny_copies_;
};

}  // namespace

std::unique_ptr<Engine> open_tract(const RuntimeSettings& settings) {
  return std::make_unique<TractEngine>(settings, Clock::now());
}

}  // namespace ort_runner
