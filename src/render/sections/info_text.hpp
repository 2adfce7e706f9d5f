#pragma once

#include "result/result.hpp"

namespace ort_runner {

std::string info_text(const Info& info);
std::string signature_text(const Signature& signature);

}  // namespace ort_runner
