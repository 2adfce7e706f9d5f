#pragma once

#include "render/document.hpp"
#include "render/formats/csv_cells.hpp"
#include "render/units.hpp"
#include "result/accuracy.hpp"
#include "result/layers.hpp"

namespace ort_runner {

Document accuracy_document(const Accuracy& accuracy, Medium medium);

// The ranking and the cure of one case. Nothing without --layers.
void add_layer_sections(const std::string& label, const LayerFindings& findings, Medium medium,
                        Document& document);

// A row for each output of each case.
std::string accuracy_csv(const Accuracy& accuracy, const std::string& created_at,
                         const std::optional<std::string>& tags);

CsvColumns task_columns(const Agreement& answers, const std::optional<std::string>& reason);

// Speed, memory and accuracy in one table. `names` gets what the cases are called there: their
// labels, or numbers where those are too long.
Section cost_section(const Accuracy& accuracy, Medium medium, Row& names);

std::string sqnr_cell(const OutputAccuracy& figures);

// Those that have nothing under their headings.
void drop_empty_columns(Table& table);

}  // namespace ort_runner
