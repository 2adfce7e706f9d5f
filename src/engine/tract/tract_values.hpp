#pragma once

#include <span>
#include <vector>

#include "core/tensor.hpp"
#include "engine/engine.hpp"
#include "engine/tract/tract_library.hpp"

// Between this program's tensors and tract's.
namespace ort_runner {

// Null for a type that tract lacks.
TractHandle copy_to_tract(const TractLibrary& tract, const NamedTensor& input);

// Each input's shape and type as tract reads them: "1,3,224,224,f32". An axis on which the data
// sets differ gets a symbol, the same for axes that always agree. Throws for a type that tract
// lacks.
std::vector<std::string> tract_facts(std::span<const DataSet> sets);

Shape shape_in_tract(const TractLibrary& tract, TractObject* tensor);
TensorView view_in_tract(const TractLibrary& tract, TractObject* tensor);

}  // namespace ort_runner
