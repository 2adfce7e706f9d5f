#include "experiment/optimize/workshop.hpp"

#include "experiment/optimize/recipes.hpp"
#include "formats/npz_writer.hpp"
#include "model/editing/standalone_model.hpp"
#include "model/model_file.hpp"

namespace ort_runner {
namespace {

// A protobuf message holds 2 GiB, and preparing may copy a table.
constexpr std::uint64_t kLargeModelBytes = std::uint64_t{1} << 30;

const SpliceRules& rules_of_mixes() {
  static const SpliceRules kRules{.keeps_output_types = true, .spares_float_readers = true};
  return kRules;
}

// Exporters name open axes as they please, and the written file gets the original's names.
std::optional<std::string> unlike_port(const std::vector<ValueInfo>& ours,
                                       const std::vector<ValueInfo>& theirs) {
  for (const ValueInfo& port : ours) {
    const auto twin = std::ranges::find(theirs, port.name, &ValueInfo::name);
    if (twin == theirs.end() || type_name(twin->type) != type_name(port.type)) return port.name;
    const Shape wanted = declared_shape(port.type).value_or(Shape());
    const Shape has = declared_shape(twin->type).value_or(wanted);
    const auto allows = [](std::int64_t size, std::int64_t own) {
      return own == kOpenSize || own == size;
    };
    if (port.type.axes && !std::ranges::equal(wanted, has, allows)) return port.name;
  }
  for (const ValueInfo& port : theirs) {
    if (std::ranges::count(ours, port.name, &ValueInfo::name) == 0) return port.name;
  }
  return std::nullopt;
}

Converted units_among(const Conversion& conversion, const Words& nodes) {
  const std::set<std::string> names(nodes.begin(), nodes.end());
  Converted chosen;
  for (const ConvertedUnit& unit : conversion.units) chosen.push_back(names.contains(unit.node));
  return chosen;
}

}  // namespace

Workshop::Workshop(const Plan& original, const std::filesystem::path& output, Converter convert,
                   const Lab& lab)
    : original_(original),
      convert_(std::move(convert)),
      lab_(lab),
      folder_(output),
      weights_(folder()) {
  for (std::size_t stage = 0; stage < original.files.stages.size(); ++stage)
    files_[{stage, kOriginal}] = original.files.stages[stage].model.file.path;
}

void Workshop::adopt(const std::string& recipe, const ModelSet& files) {
  const auto& ours = original_.files.stages;
  if (!std::ranges::equal(ours, files.stages, {}, &StageModel::role, &StageModel::role)) {
    throw run_failed("it has {} where the original has {}", count_text(files.stages.size(), "file"),
                     ours.size());
  }
  for (std::size_t stage = 0; stage < ours.size(); ++stage) {
    const ModelInfo& model = files.stages[stage].model;
    if (model.format != ModelFormat::kOnnx || model.compiled_for)
      throw run_failed("it is compiled or an .ort file, which another runtime may not load");
    auto port = unlike_port(ours[stage].model.inputs, model.inputs);
    if (!port) port = unlike_port(ours[stage].model.outputs, model.outputs);
    if (port) throw run_failed("it differs from the original in the input or output '{}'", *port);
    files_[{stage, recipe}] = model.file.path;
  }
  adopted_.insert(recipe);
}

void Workshop::calibrate_on(const Subject& subject, std::vector<std::size_t> samples) {
  calibrated_ = &subject;
  calibration_ = std::move(samples);
  std::ranges::sort(calibration_);
}

bool Workshop::has_samples_for(std::size_t stage) const {
  if (calibration_.empty()) return false;
  const DataSet batch = calibrated_->batcher.batch(std::span(calibration_).first(1));
  return std::ranges::all_of(original_.files.stages[stage].model.inputs, [&](const ValueInfo& one) {
    return std::ranges::count(batch, one.name, &NamedTensor::name) > 0;
  });
}

std::string Workshop::calibration_file() {
  const std::filesystem::path path = folder() / "calibration.npz";
  if (exists(path)) return path.string();
  const std::size_t size = calibrated_->batcher.size();
  write_npz(path.string(), [&](NpzWriter& archive) {
    for (std::size_t first = 0; first < calibration_.size(); first += size) {
      const auto some =
          std::span(calibration_).subspan(first, std::min(size, calibration_.size() - first));
      for (const NamedTensor& input : calibrated_->batcher.batch(some))
        archive.add(fmt::format("{}/{}", first / size, input.name), input.tensor);
    }
  });
  return path.string();
}

Mix Workshop::unchanged() const {
  Mix mix;
  for (const StageModel& stage : original_.files.stages) mix.push_back({stage.name, kOriginal});
  return mix;
}

std::string Workshop::convert(std::size_t stage, const std::string& recipe) {
  const ConversionStep& step = last_step_of(recipe);
  std::string source;
  try {
    source = file_of(stage, source_of_recipe(recipe));
  } catch (const Error& error) {
    if (source_of_recipe(recipe) != kPrepared ||
        dynamic_cast<const NoConverter*>(&error) != nullptr)
      throw;
    // The converters write beside the model that they read, so they never get the user's file.
    source = (folder() / fmt::format("unprepared-{}.onnx", stage)).string();
    const std::string& own = files_.at({stage, kOriginal});
    if (!std::filesystem::exists(source))
      write_standalone(own, own, source, fmt::format("unprepared-{}.data", stage));
  }
  const ModelInfo& model = original_.files.stages[stage].model;
  std::uint64_t bytes = model.file.size_bytes;
  for (const ModelFile& file : model.external_data) bytes += file.size_bytes;
  Words side_files;
  for (const ModelFile& file : external_data_of(source)) side_files.push_back(file.path);
  const std::string output = (folder() / fmt::format("copy-{}.onnx", ++conversions_)).string();
  Json request{{"action", "convert"},
               {"step", step.step},
               {"options", Json::parse(step.options)},
               {"model", source},
               {"side_files", side_files},
               {"output", output},
               {"is_large", bytes > kLargeModelBytes}};
  if (step.needs_samples) {
    if (!has_samples_for(stage)) throw run_failed("the data does not hold all its inputs");
    Words inputs;
    for (const ValueInfo& input : model.inputs) inputs.push_back(input.name);
    request["samples"] = calibration_file();
    request["sample_count"] = ((calibration_.size() - 1) / calibrated_->batcher.size()) + 1;
    request["inputs"] = inputs;
  }
  if (lab_.seconds() >= deadline_s) throw OutOfTime();
  convert_(request, "making " + recipe, deadline_s - lab_.seconds());
  return output;
}

std::string Workshop::file_of(std::size_t stage, const std::string& recipe) {
  const Key key{stage, recipe};
  if (const auto known = files_.find(key); known != files_.end()) return known->second;
  if (const auto failed = failures_.find(key); failed != failures_.end())
    throw Error(failed->second);
  try {
    return files_[key] = convert(stage, recipe);
  } catch (const NoConverter&) {
    throw;
  } catch (const Error& error) {
    failures_.emplace(key, error);
    throw;
  }
}

std::string Workshop::base_file_of(std::size_t stage, const std::string& recipe) {
  const bool is_of_original = adopted_.contains(recipe) || failures_.contains({stage, kPrepared});
  return file_of(stage, is_of_original ? kOriginal : float_base_of(recipe));
}

const ModelMixer& Workshop::mixer_of(std::size_t stage, const std::string& recipe) {
  const Words copy{file_of(stage, recipe)};
  return mixers_.try_emplace({stage, recipe}, Words{base_file_of(stage, recipe)}, copy)
      .first->second;
}

std::string Workshop::spliced(std::size_t stage, const StageMix& mix) {
  const ModelMixer& mixer = mixer_of(stage, mix.recipe);
  Words gone;
  std::vector<ModelMixer::Further> further;
  for (const auto& [to, nodes] : mix.given_back) {
    gone.insert(gone.end(), nodes.begin(), nodes.end());
    if (!to) continue;
    const ModelMixer& other = mixer_of(stage, *to);
    further.push_back({&other, units_among(other.conversion, nodes)});
  }
  Converted converted = units_among(mixer.conversion, gone);
  converted.flip();
  return weights_.save_model(fmt::format("mix-{}.onnx", mixes_.size()),
                             mixer.spliced(0, converted, rules_of_mixes(), weights_, further));
}

Words Workshop::files_of(const Mix& mix) {
  Words paths;
  for (const StageMix& one : mix) {
    const auto known = std::ranges::find(mixes_, one, &decltype(mixes_)::value_type::first);
    if (one.given_back.empty()) {
      paths.push_back(file_of(paths.size(), one.recipe));
    } else if (known != mixes_.end()) {
      paths.push_back(known->second);
    } else {
      paths.push_back(mixes_.emplace_back(one, spliced(paths.size(), one)).second);
    }
  }
  return paths;
}

std::string Workshop::trial_file(std::size_t stage, const std::string& recipe,
                                 const Converted& converted) {
  return weights_.save_model(
      "trial.onnx", mixer_of(stage, recipe).spliced(0, converted, rules_of_mixes(), weights_));
}

}  // namespace ort_runner
