#include "experiment/accuracy/answer_pass.hpp"

#include "analysis/suite/saved_answers.hpp"
#include "core/hash.hpp"
#include "experiment/outputs/output_pass.hpp"
#include "experiment/outputs/reference_outputs.hpp"
#include "inputs/data/data_source.hpp"
#include "model/folder/task_facts.hpp"

namespace ort_runner {

std::vector<SavedAnswers> answers_to_given_data(Worker& worker, const Plan& plan,
                                                const std::vector<Words>& input_hashes) {
  if (!plan.inputs.has_given_data()) return {};
  const auto first = by_picture(plan, 0, with_maps_as_tensors(OutputPass(worker, plan).next()));
  OutputPass pass(worker, plan);
  auto outputs = by_picture(plan, 0, with_maps_as_tensors(pass.next()));
  Reference known;
  known.find_tasks(task_facts_of(plan, {}), first.front());
  known.add_repeat(first.front(), outputs.front(), {.reference = plan.files.precision()});
  const std::size_t sets = plan.inputs.set_count();
  AnswerSaver saver(known, first.front(), sets * first.size());
  for (std::size_t set = 0; set < sets && !saver.is_full(); ++set) {
    if (set > 0) outputs = by_picture(plan, set, with_maps_as_tensors(pass.next()));
    const auto mask = mask_for(known, [&] { return make_inputs(plan.inputs.recipes(set)); });
    Words hashes = input_hashes.at(set);
    for (const auto& picture : outputs) {
      saver.add(hash_of_sample(hashes), picture, mask ? &*mask : nullptr);
      hashes.emplace_back();  // which tells the next picture of the batch from this one
    }
  }
  return std::move(saver.saved);
}

std::string hash_of_sample(Words input_hashes) {
  std::ranges::sort(input_hashes);
  std::uint64_t digest = 0;
  for (const std::string& hash : input_hashes) digest = seed_for_name(digest, hash);
  return fmt::format("{:016x}", digest);
}

}  // namespace ort_runner
