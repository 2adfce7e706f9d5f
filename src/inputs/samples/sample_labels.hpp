#pragma once

#include "formats/npz.hpp"
#include "inputs/labels/label_source.hpp"
#include "inputs/samples/prepared.hpp"
#include "inputs/samples/sample_set.hpp"

namespace ort_runner {

// The labels that are no array beside the inputs.

// An array with one row for each sample, a table, transcripts or boxes. `files` has the user's
// file for each sample, or is empty.
std::unique_ptr<LabelSource> labels_in(const std::string& path, const SampleRequest& request,
                                       std::size_t samples, Words files);

// Masks, a column of the table that held the text, or the classes that the samples' folders are
// named after. Null if there are none, and with a warning if their names cannot be numbered.
// `prepared` must outlive the result.
std::unique_ptr<LabelSource> prepared_labels(const Prepared& prepared, const SampleRequest& request,
                                             bool are_asked_for, std::vector<Warning>& warnings);

}  // namespace ort_runner
