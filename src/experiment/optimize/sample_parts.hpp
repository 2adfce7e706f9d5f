#pragma once

#include "experiment/accuracy/subject.hpp"

// Calibration, the search and the check each get samples of their own.
namespace ort_runner {

// Samples that stay together: one, or a stretch of a stream.
using SampleGroup = std::vector<std::size_t>;

// Each part is in a random order, which depends only on the seed and the samples.
struct DataParts {
  std::vector<std::size_t> calibration;
  std::vector<SampleGroup> search;
  std::vector<SampleGroup> check;
  std::size_t repeats = 0;  // samples that are in no part, since they equal another
};

// Throws if there are too few.
DataParts split_samples(SampleSet& samples, bool calibrates, std::uint64_t seed);

std::size_t count_in(std::span<const SampleGroup> part);

// The study's first subject on the start of a part, up to the last of `looks`. Between two looks
// the samples are in the order of their files, which is the quickest to read.
Study study_on(const Study& whole, std::span<const SampleGroup> part,
               std::span<const std::size_t> looks);

}  // namespace ort_runner
