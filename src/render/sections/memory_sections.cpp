#include "render/sections/case_sections.hpp"

#include "render/charts.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::uint64_t kLeastNotableBytes = 1 << 20;

bool is_notably_above(std::uint64_t bytes, std::uint64_t usual) {
  return bytes >= usual + std::max(usual / 10, kLeastNotableBytes);
}

bool peak_of_one_call_differs(const Memory& memory) {
  const WorkingSet& set = memory.working_set;
  return set.peak_bytes && is_notably_above(set.highest_peak().value(), *set.peak_bytes);
}

constexpr double kMebibytesPerByte = 1.0 / (1 << 20);

Figure memory_figure(const Memory& memory) {
  std::vector<Bar> bars;
  const auto add = [&](const char* label, const Reading<std::uint64_t>& bytes, Bar::Tone tone) {
    if (bytes)
      bars.push_back({label, mebibytes(bytes) + " MiB", 0, static_cast<double>(*bytes), {}, tone});
  };
  add("weights", memory.weights.total_bytes, Bar::Tone::kPlain);
  add("working set, peak", memory.working_set.highest_peak(), Bar::Tone::kPlain);
  if (peak_of_one_call_differs(memory))
    add("working set, one call", memory.working_set.peak_bytes, Bar::Tone::kPlain);
  add("working set, retained", memory.working_set.total_bytes, Bar::Tone::kPlain);
  add("while loading, peak", memory.load_peak_bytes, Bar::Tone::kPlain);
  add("inputs", memory.inputs_bytes, Bar::Tone::kUnsure);
  add("runtime", memory.runtime_bytes, Bar::Tone::kUnsure);
  add("whole process, peak", memory.process_peak(), Bar::Tone::kUnsure);
  return bar_figure(
      "Once loaded, the model's own share is its weights plus the working set's peak.", bars,
      {.title = "memory in MiB",
       .tones = {{Bar::Tone::kPlain, "the model's own"},
                 {Bar::Tone::kUnsure, "not only the model's"}},
       .per_unit = kMebibytesPerByte});
}

Table memory_table(const Memory& memory) {
  const auto row = [&](const char* label, const auto& share) {
    Row cells{label, mebibytes(share.total_bytes), mebibytes(private_part_of(share))};
    if (memory.terms == MemoryTerms::kWorkingSet) cells.push_back(mebibytes(share.commit_bytes));
    return cells;
  };
  Row heading{"", "PSS", "private dirty", "peak"};
  if (memory.terms == MemoryTerms::kWorkingSet)
    heading = {"", "resident", "private", "committed", "peak"};
  if (memory.terms == MemoryTerms::kFootprint) heading = {"", "total", "footprint", "peak"};
  Row running = row("working set", memory.working_set);
  running.push_back(mebibytes(memory.working_set.highest_peak()));
  Row loading(heading.size());
  loading.front() = "while loading";
  loading.back() = mebibytes(memory.load_peak_bytes);
  return {{heading,
           row("weights", memory.weights),
           running,
           {"inputs", mebibytes(memory.inputs_bytes)},
           loading}};
}

}  // namespace

std::optional<Peak> notable_peak(const Memory& memory) {
  const auto largest = memory.largest_need();
  if (!largest) return std::nullopt;
  const std::uint64_t own = memory.model_bytes().value();
  if (!is_notably_above(*largest, own)) return std::nullopt;
  return Peak{*largest,
              *largest == memory.load_peak_bytes.value() ? "while loading" : "with its inputs"};
}

void add_memory(const Memory& memory, Medium medium, Section& section) {
  if (!memory.process_peak()) return section.field("not measured:", memory.peak_rss_bytes.reason);
  if (medium == Medium::kPage) return section.add(memory_figure(memory));
  section.add(memory_table(memory));
  if (const WeightsMemory& weights = memory.weights; weights.mapped_bytes.value_or(0) > 0) {
    section.field("mapped", fmt::format("{} of weights stay in their file; {} were touched",
                                        mebibytes(weights.mapped_bytes),
                                        mebibytes(weights.mapped_resident_bytes)));
  }
  if (peak_of_one_call_differs(memory)) {
    section.field("one call", mebibytes(memory.working_set.peak_bytes) +
                                  " from a trimmed heap; the peak above is over all calls");
  }
  if (memory.largest_set_bytes)
    section.field("one data set", mebibytes(memory.largest_set_bytes) +
                                      " at most; the row 'inputs' counts all data sets together");
  if (const auto peak = notable_peak(memory)) {
    section.field("largest need", fmt::format("{} {}", mebibytes(peak->bytes), peak->when));
  }
  constexpr std::array kPeakNames{"peak RSS", "peak resident", "peak footprint"};
  section.field(
      kPeakNames.at(static_cast<std::size_t>(memory.terms.value_or(MemoryTerms::kPss))),
      mebibytes(memory.process_peak()) + " (the whole process, runtime and inputs included)");
}

Section memory_of_cases_section(const NamedCases& cases, Medium medium) {
  Table table{{{"", "weights", "working", "inputs", "while", "largest"},
               {"", "", "set", "", "loading", "need"}},
              1,
              2};
  std::vector<Bar> bars;
  for (const NamedCase& one : cases) {
    const Memory& memory = one.run.memory;
    if (!memory.process_peak()) continue;
    table.rows.push_back(
        {one.name, mebibytes(memory.weights.total_bytes),
         mebibytes(memory.working_set.highest_peak()),
         mebibytes(memory.largest_set_bytes ? memory.largest_set_bytes : memory.inputs_bytes),
         mebibytes(memory.load_peak_bytes), mebibytes(memory.largest_need())});
    if (const auto bytes = memory.model_bytes()) {
      bars.push_back({one.name, mebibytes(bytes) + " MiB", 0, static_cast<double>(*bytes),
                      static_cast<double>(memory.weights.total_bytes.value())});
    }
  }
  if (table.rows.size() == table.heading_rows) return {};
  Section section{"memory (MiB)"};
  if (medium == Medium::kPage && !bars.empty()) {
    section.add(bar_figure("What each case needs.", bars,
                           {.title = "memory in MiB",
                            .tones = {{Bar::Tone::kPlain, "weights and the working set's peak"}},
                            .mark = "the weights alone",
                            .per_unit = kMebibytesPerByte}));
  }
  section.add(std::move(table));
  return section;
}

}  // namespace ort_runner
