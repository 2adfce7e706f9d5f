#include <numeric>

#include "core/bytes.hpp"
#include "experiment/processor/processor_faults.hpp"
#include "formats/elements.hpp"
#include "model/conversion/overflow.hpp"
#include "platform/file_watch.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// 30 dB. Rounding at other places moves the outputs by far less.
constexpr double kHarmfulOverflow = 1e-3;

constexpr std::size_t kMostRangesReplayed = 8;

class OverflowSearch {
 public:
  explicit OverflowSearch(const Replay& replay) : replay_(replay) {
    for (const std::string& path : stage_paths(replay.plan)) {
      const FlatGraphs& file = files_.emplace_back(path);
      for (std::size_t graph = 0; graph < file.size(); ++graph) {
        std::vector<Peak>& peaks = graphs_.emplace_back();
        for (const std::string& tensor : results_that_can_overflow(file[graph]))
          peaks.push_back({files_.size() - 1, file[graph].maker_of(tensor)->label(), tensor});
      }
    }
  }

  void run(ProcessorFaults& faults) {
    if (std::ranges::all_of(graphs_, std::ranges::empty)) return;
    weights_.emplace(replay_.lab.scratch);
    const std::vector<Peak> suspects = overflowing_peaks();
    const auto first = first_harmful(suspects);
    if (!first) return;
    faults.overflowing = tensors_by_stage(std::span(suspects).subspan(*first));
    const Peak& peak = suspects[*first];
    HiddenOverflow& found = faults.overflow.emplace(HiddenOverflow{{peak.node, peak.tensor}});
    if (std::isfinite(peak.largest)) found.first.largest = peak.largest;
    for (std::size_t stage = 0; stage < files_.size(); ++stage) {
      std::ranges::move(nodes_around(files_[stage], faults.overflowing[stage]),
                        std::back_inserter(found.keep_in_float32));
    }
    faults.warnings.push_back({"hidden_overflow", warning_text(found, peak.stage)});
  }

 private:
  struct Peak {
    std::size_t stage = 0;
    std::string node;
    std::string tensor;
    double largest = 0;
    SampleRange samples;  // among which it is largest
  };

  // In the order of the graphs.
  std::vector<Peak> overflowing_peaks() {
    Workload workload = workload_of(replay_.plan);
    std::size_t first_graph = 0;
    for (std::size_t stage = 0; stage < files_.size(); first_graph += files_[stage++].size()) {
      workload.models[stage].model_path =
          save(stage, model_with_peaks(files_[stage], first_graph, *weights_));
      workload.tapped.push_back(stage);
    }
    replay_.read_taps(workload, [&](const Tensor& taps, SampleRange samples) {
      std::size_t place = 0;
      for (Peak& peak : graphs_.at(static_cast<std::size_t>(element_at(taps, 0)))) {
        if (const double size = element_at(taps, ++place); size > peak.largest)
          std::tie(peak.largest, peak.samples) = std::pair(size, samples);
      }
    });
    std::vector<Peak> found;
    for (const std::vector<Peak>& peaks : graphs_) {
      std::ranges::copy_if(peaks, std::back_inserter(found),
                           [](const Peak& peak) { return peak.largest >= kFloat16Overflow; });
    }
    return found;
  }

  // A mask of attention often overflows, and does no harm. Neither does an overflow that the
  // provider has already made real.
  std::optional<std::size_t> first_harmful(std::span<const Peak> suspects) {
    if (suspects.empty()) return std::nullopt;
    const std::vector<SampleRange> samples = samples_of(suspects);
    const Replay::Outputs own = replay_.outputs(workload_of(replay_.plan), samples);
    const auto do_first_harm = [&](std::size_t count) {
      const auto tensors = tensors_by_stage(suspects.first(count));
      Workload workload = workload_of(replay_.plan);
      for (std::size_t stage = 0; stage < files_.size(); ++stage) {
        if (tensors[stage].empty()) continue;
        workload.models[stage].model_path =
            save(stage, model_with_true_overflow(files_[stage], tensors[stage], *weights_));
      }
      return error_between(own, replay_.outputs(workload, samples)) > kHarmfulOverflow;
    };
    std::size_t harmless = 0;
    std::size_t harmful = suspects.size();
    if (!do_first_harm(harmful)) return std::nullopt;
    while (harmful - harmless > 1) {
      const std::size_t middle = std::midpoint(harmless, harmful);
      (do_first_harm(middle) ? harmful : harmless) = middle;
    }
    return harmless;
  }

  // Those of the largest peaks first, since a mask only just overflows.
  static std::vector<SampleRange> samples_of(std::span<const Peak> suspects) {
    std::vector<Peak> peaks(suspects.begin(), suspects.end());
    std::ranges::stable_sort(peaks, std::greater(), [](const Peak& peak) {
      return std::isfinite(peak.largest) ? peak.largest : 0;
    });
    std::set<SampleRange> ranges;
    for (const Peak& peak : peaks) {
      if (ranges.size() < kMostRangesReplayed) ranges.insert(peak.samples);
    }
    return {ranges.begin(), ranges.end()};
  }

  std::vector<std::set<std::string>> tensors_by_stage(std::span<const Peak> peaks) const {
    std::vector<std::set<std::string>> tensors(files_.size());
    for (const Peak& peak : peaks) tensors[peak.stage].insert(peak.tensor);
    return tensors;
  }

  std::string save(std::size_t stage, std::string_view model) const {
    return weights_->save_model(fmt::format("overflow-{}.onnx", stage), model);
  }

  std::string warning_text(const HiddenOverflow& found, std::size_t stage) const {
    const std::filesystem::path file = stage_paths(replay_.plan)[stage];
    return fmt::format(
        "The result of {}{} {} float16 ends at {:.0f}. This provider hides that by computing in "
        "float32: with the overflow made real, as on a GPU or an NPU, a trial gave other outputs. "
        "Convert again with these nodes in float32: {}.",
        found.first.node, files_.size() > 1 ? " in " + file.filename().string() : "",
        found.first.largest ? fmt::format("reaches {:.0f}, and", *found.first.largest)
                            : "is too large, as",
        kLargestFloat16, list_text(found.keep_in_float32));
  }

  const Replay& replay_;
  std::deque<FlatGraphs> files_;           // by stage
  std::vector<std::vector<Peak>> graphs_;  // of all files
  std::optional<WeightFile> weights_;
};

}  // namespace

void find_hidden_overflow(const Replay& replay, ProcessorFaults& faults) {
  const ModelSet& files = replay.plan.files;
  if (files.precision() == Precision::kFull) return;
  const auto give_up = [&](std::string_view why) {
    faults.warnings.push_back(
        {"overflow_not_checked",
         fmt::format("A provider that computes in float32 hides an overflow of float16, and the "
                     "trial for that could not be run: {}",
                     one_line(why))});
  };
  const auto is_closed = [](const StageModel& stage) {
    return stage.model.format != ModelFormat::kOnnx || stage.model.compiled_for;
  };
  if (std::ranges::any_of(files.stages, is_closed)) {
    if (files.precision() == Precision::kHalf) give_up("it needs the exported .onnx file.");
    return;
  }
  try {
    OverflowSearch(replay).run(faults);
  } catch (const Error& error) {
    give_up(error.brief());
  } catch (const Malformed& problem) {
    give_up(problem.what());
  }
}

}  // namespace ort_runner
