#pragma once

#include "result/answers.hpp"
#include "spec/plan.hpp"
#include "worker/worker.hpp"

namespace ort_runner {

// What a loaded model answers to the plan's given data, for a later run to be held to. Empty for
// generated inputs. `input_hashes` are by data set.
std::vector<SavedAnswers> answers_to_given_data(Worker& worker, const Plan& plan,
                                                const std::vector<Words>& input_hashes);

// Whatever the inputs' names and order.
std::string hash_of_sample(Words input_hashes);

}  // namespace ort_runner
