#pragma once

#include "experiment/accuracy/subject.hpp"

// A model that carries state, as an accuracy check calls it: on one chunk after another.
namespace ort_runner {

// Whether the model is to be streamed although no flag says so. It is not if a file gives a
// state. Where the graph leaves open whether it has one, data that lacks that input decides.
bool streams_unasked(const Plan& plan);

// For a model that is not streamed: says so if its states come from the data, and doubts those
// that are the same in every sample.
void warn_of_given_states(Plan& reference, SampleSet& samples);

// The inputs of a prepared model that its loop does not make.
std::vector<ValueInfo> chunk_inputs(const Plan& plan);

std::unique_ptr<SampleSet> open_chunks(Plan& reference, const std::vector<ValueInfo>& inputs,
                                       const std::optional<std::string>& labels);

// Sizes the plan's states for the batcher's chunks, and adds the numbers that a caller keeps.
void wire_stream(Plan& plan, SampleSet& chunks, Batcher& batcher);

// The outputs that only feed the next call. They are judged by what they do to the others, and so
// there are none here unless some other output holds floats.
Words inner_states(const Plan& plan, const std::optional<std::string>& scored_output);

}  // namespace ort_runner
