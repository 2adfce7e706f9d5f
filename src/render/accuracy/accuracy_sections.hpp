#pragma once

#include "render/document.hpp"
#include "result/accuracy.hpp"

namespace ort_runner {

Document accuracy_document(const Accuracy& accuracy, Medium medium);

}  // namespace ort_runner
