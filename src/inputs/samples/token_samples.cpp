#include "inputs/samples/token_model.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "formats/elements.hpp"

namespace ort_runner {
namespace {

// Text hardly ever starts or ends with as many equal tokens.
constexpr std::size_t kShortestPadding = 4;

bool seems_padded(const Tensor& tokens) {
  if (tokens.count() < kShortestPadding) return false;
  const auto repeats_from = [&](std::size_t first) {
    for (std::size_t i = first + 1; i < first + kShortestPadding; ++i) {
      if (bits_at(tokens, i) != bits_at(tokens, first)) return false;
    }
    return true;
  };
  return repeats_from(0) || repeats_from(tokens.count() - kShortestPadding);
}

Tensor without_padding(const Tensor& values, const std::vector<bool>& is_token) {
  Tensor kept(values.type(), {1, std::ranges::count(is_token, true)});
  for (std::size_t from = 0, to = 0; from < is_token.size(); ++from) {
    if (is_token[from]) copy_elements(values, from, kept, to++, 1);
  }
  return kept;
}

class TokenSamples final : public SampleSet {
 public:
  TokenSamples(const SampleRequest& request, TokenModel model, std::vector<Warning>& doubts)
      : model_(std::move(model)),
        for_inputs_(open_samples(request)),
        for_labels_(open_samples(request)) {
    count = for_inputs_->count;
    data = for_inputs_->data;
    warnings = for_inputs_->warnings;
    unused_arrays = for_inputs_->unused_arrays;
    labels_from = "each next token";
    for (const ValueInfo& input : model_.inputs) {
      const auto found = std::ranges::find(for_inputs_->inputs, input.name, name_of_input);
      if (found != for_inputs_->inputs.end()) inputs.push_back(*found);
    }
    survey(doubts);
  }

  DataSet sample(std::size_t index) override { return read(*for_inputs_, index); }

  Tensor label(std::size_t index) override {
    const Tensor tokens = std::move(read(*for_labels_, index).front().tensor);
    std::vector<std::int64_t> next(tokens.count(), kUnlabelled);
    for (std::size_t i = 1; i < next.size(); ++i) next[i - 1] = to_integer(element_at(tokens, i));
    Tensor label(ElementType::kInt64, {std::ssize(next)});
    std::memcpy(label.bytes().data(), next.data(), label.bytes().size());
    return label;
  }

  std::optional<std::string> source_of(std::size_t index) const override {
    return for_inputs_->source_of(index);
  }

  SampleNotes notes_of(std::size_t index) const override { return for_inputs_->notes_of(index); }

 private:
  static const std::string& name_of_input(const SampleInput& input) {
    return input.first.recipe.name;
  }

  std::string sample_text(std::size_t index) const {
    const auto source = source_of(index);
    return source ? fmt::format("sample {} (in '{}')", index, *source)
                  : fmt::format("sample {}", index);
  }

  bool is_mask(const std::string& name) const {
    return std::ranges::count(model_.padding_masks, name) > 0;
  }

  DataSet read(SampleSet& source, std::size_t index) const {
    DataSet all = source.sample(index);
    const Shape shape =
        std::ranges::find(all, model_.wiring.prompt, &NamedTensor::name)->tensor.shape();
    if (shape.size() != 2 || shape.front() != 1) {
      throw bad_input("{} has tokens of the shape {}. Give one row for each sample.",
                      sample_text(index), shape_text(shape));
    }
    std::vector<bool> is_token(static_cast<std::size_t>(shape.back()), true);
    for (const NamedTensor& mask : all) {
      if (!is_mask(mask.name)) continue;
      if (mask.tensor.shape() != shape) {
        throw bad_input("in {}, '{}' is {} and the tokens are {}. Give the mask their shape.",
                        sample_text(index), mask.name, shape_text(mask.tensor.shape()),
                        shape_text(shape));
      }
      for (std::size_t i = 0; i < is_token.size(); ++i)
        is_token[i] = is_token[i] && element_at(mask.tensor, i) != 0;
    }
    DataSet set;
    for (const SampleInput& input : inputs) {
      NamedTensor& value = set.emplace_back(
          std::move(*std::ranges::find(all, name_of_input(input), &NamedTensor::name)));
      if (set.size() == 1 || (!model_.follows_encoder && value.tensor.shape() == shape))
        value.tensor = without_padding(value.tensor, is_token);
    }
    return set;
  }

  void check(std::size_t index, const Tensor& tokens) const {
    if (tokens.count() < 2) {
      throw bad_input("{} has {} without its padding, so there is none to predict. Leave it out.",
                      sample_text(index), count_text(tokens.count(), "token"));
    }
    for (std::size_t i = 0; i < tokens.count(); ++i) {
      const double token = element_at(tokens, i);
      if (token >= 0 && token < static_cast<double>(model_.vocabulary)) continue;
      throw bad_input(
          "{} has the token {}, but the model's vocabulary is 0..{}. Use the ids of this model's "
          "tokeniser, and mark padding with 0 in an array '{}'.",
          sample_text(index), token, model_.vocabulary - 1, mask_name());
    }
  }

  std::string mask_name() const {
    return model_.padding_masks.empty() ? "attention_mask" : model_.padding_masks.front();
  }

  void survey(std::vector<Warning>& doubts) {
    std::size_t padded = 0;
    for (std::size_t index = 0; index < count; ++index) {
      const DataSet set = sample(index);
      check(index, set.front().tensor);
      padded += seems_padded(set.front().tensor) ? 1 : 0;
      for (std::size_t i = 0; i < set.size(); ++i) {
        if (index == 0) inputs[i].set_shape(set[i].tensor.shape());
        inputs[i].add_shape(set[i].tensor.shape());
      }
    }
    for (const SampleInput& input : for_inputs_->inputs) {
      if (!is_mask(name_of_input(input))) continue;
      inputs.front().first.reason += fmt::format(", where '{}' is not 0", name_of_input(input));
      return;
    }
    for (const std::string& name : unused_arrays) {
      if (!contains(lower_case(name), "mask")) continue;
      doubts.push_back(
          {"doubtful_labels",
           fmt::format("The array '{}' is not used, so any padding is scored as text. If it marks "
                       "the padding with 0, call it '{}'.",
                       name, mask_name())});
      return;
    }
    if (padded == 0) return;
    doubts.push_back(
        {"doubtful_labels",
         fmt::format("In {} of {}, one token repeats at the start or the end, and is scored as "
                     "text. If that is padding, mark it with 0 in an array '{}'.",
                     padded, count_text(count, "sample"), mask_name())});
  }

  static constexpr std::int64_t kUnlabelled = -100;

  TokenModel model_;
  // Labels are asked for later than inputs, and going back in a compressed array is slow.
  std::unique_ptr<SampleSet> for_inputs_;
  std::unique_ptr<SampleSet> for_labels_;
};

}  // namespace

std::unique_ptr<SampleSet> open_token_samples(const Words& paths, const TokenModel& model,
                                              const InputSettings& settings,
                                              std::vector<Warning>& warnings) {
  SampleRequest request{.paths = paths, .inputs = model.inputs, .settings = settings};
  if (model.wiring.free_run.transcribes) {
    request.labels = model.transcripts;
    request.task = TaskKind::kText;
    request.settings.values.erase(model.wiring.prompt);
    return open_samples(request);
  }
  for (const std::string& name : model.padding_masks) {
    // Without a mask, every token counts.
    request.inputs.emplace_back(ValueInfo{name, model.inputs.front().type}).type.has_default = true;
  }
  return std::make_unique<TokenSamples>(request, model, warnings);
}

}  // namespace ort_runner
