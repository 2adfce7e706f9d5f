#pragma once

#include "render/document.hpp"
#include "result/accuracy.hpp"
#include "result/layers.hpp"

namespace ort_runner {

Document accuracy_document(const Accuracy& accuracy, Medium medium);

// The ranking and the cure of one case. Nothing without --layers.
void add_layer_sections(const std::string& label, const LayerFindings& findings, Medium medium,
                        Document& document);

// A row for each output of each case.
std::string accuracy_csv(const Accuracy& accuracy, const std::string& created_at);

}  // namespace ort_runner
