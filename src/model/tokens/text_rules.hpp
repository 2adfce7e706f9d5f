#pragma once

#include "spec/made_text.hpp"
#include "spec/model_set.hpp"

namespace ort_runner {

// Without an opening where no file names the decoder's first token.
TextRules read_text_rules(const std::vector<StageModel>& stages);

}  // namespace ort_runner
