#pragma once

#include "result/record.hpp"
#include "result/run.hpp"

// A loop's figures, its check and its warnings.
namespace ort_runner {

// Sets the run's generations and stages. It needs the run's memory and timing.
void add_generations(const Record& record, Run& run);

// Empty unless the run is a stream, or its media's length is known.
std::optional<RealTime> real_time_of(const Record& record);

struct CacheVerdict {
  CacheCheck outcome = CacheCheck::kNotChecked;
  std::string reason;  // unless it passed
};

CacheVerdict judge_cache(const GenerationCheck& check, Precision precision);
CacheVerdict judge_cache(const Record& record, std::size_t set);

std::vector<Warning> warnings_about_stream(const Record& record);

// Those above among them.
std::vector<Warning> warnings_about_loop(const Record& record);

}  // namespace ort_runner
