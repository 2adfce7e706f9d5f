#pragma once

#include "model/folder/layout.hpp"

namespace ort_runner {

struct VariantChoice {
  std::optional<std::string> name;  // as --variant takes it; none where there was no choice to make
  Words others;                     // that every stage has
};

// Gives each stage its file. `asked` is --variant: "q4", or "q4+encoder=fp32" with exceptions.
VariantChoice choose_variants(const Listing& listing, const std::optional<std::string>& asked,
                              StageFiles& stages);

}  // namespace ort_runner
