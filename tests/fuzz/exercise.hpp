#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "core/bytes.hpp"
#include "formats/npy.hpp"
#include "formats/tensor_proto.hpp"
#include "formats/zip.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/sizes/planned_work.hpp"
#include "model/parsed_model.hpp"

// Each parser, run to its end on arbitrary bytes, for libFuzzer and for the property tests. They
// may throw Malformed; anything else that goes wrong is a bug.
namespace ort_runner::test {

inline ModelInfo model_from(std::string_view bytes) { return model_info(parse_model(bytes)); }

// The model's parser, and every rule and expression that it leads to.
inline InputPlan plan_model(std::string_view bytes) {
  const ModelInfo model = model_from(bytes);
  std::vector<Warning> warnings;
  try {
    InputPlan plan = plan_inputs(model.inputs, {}, 1 << 20, warnings, *model.graph);
    planned_work(*model.graph, plan);
    return plan;
  } catch (const Error& refusal) {
    throw Malformed(refusal.what());
  }
}

inline std::map<std::string, std::string> unzip(std::string_view bytes) {
  std::map<std::string, std::string> files;
  for (const ZipEntry& entry : list_zip(bytes)) {
    ZipEntryReader reader(bytes, entry);
    std::string contents(static_cast<std::size_t>(reader.remaining()), '\0');
    // In two reads, as a header and its data are.
    const std::size_t half = contents.size() / 2;
    reader.read(std::span(contents).first(half));
    reader.read(std::span(contents).subspan(half));
    files[entry.name] = std::move(contents);
  }
  return files;
}

inline Tensor parse_npy(std::string_view bytes) {
  const std::size_t size = bytes.size();
  const ReadBytes read = [&](std::span<char> out) {
    std::ranges::copy(slice(bytes, 0, out.size()), out.begin());
    bytes.remove_prefix(out.size());
  };
  return read_npy_data(read, read_npy_header(read, size));
}

template <class Parse>
bool accepts(const Parse& parse, std::string_view bytes) {
  try {
    parse(bytes);
    return true;
  } catch (const Malformed&) {
    return false;
  }
}

}  // namespace ort_runner::test
