#pragma once

#include "result/loop.hpp"
#include "result/record.hpp"

namespace ort_runner {

struct CacheVerdict {
  CacheCheck outcome = CacheCheck::kNotChecked;
  std::string reason;  // unless it passed
};

// How far apart a cached step and a whole pass may be depends on the precision that they ran in.
CacheVerdict judge_cache(const GenerationCheck& check, Precision precision);
CacheVerdict judge_cache(const Record& record, std::size_t set);

}  // namespace ort_runner
