#include "cli/flags.hpp"
#include "cli/values.hpp"
#include "core/error.hpp"

namespace ort_runner {
namespace {

std::vector<Flag> shared_flags() {
  return {
      {"--time-budget", "SECONDS", "The most time to spend measuring (60)",
       [](Options& o, Text text) {
         o.comparison.time_budget_s = parse_seconds(text);
         if (o.comparison.time_budget_s == 0) throw bad_input("expected more than 0 seconds");
       }},
      {"--margin", "PERCENT", "Differences up to this count as the same (2%)",
       [](Options& o, Text text) { o.comparison.margin = parse_percentage(text); }},
      {"--atol", "X", "Absolute tolerance for outputs (by precision)",
       [](Options& o, Text text) { o.comparison.tolerances.absolute = parse_tolerance(text); }},
      {"--rtol", "X", "Relative tolerance for outputs (by precision)",
       [](Options& o, Text text) { o.comparison.tolerances.relative = parse_tolerance(text); }}};
}

}  // namespace

FlagGroup comparison_flags(Command command) {
  FlagGroup group{command == Command::kTune ? "Tuning" : "Comparing", shared_flags()};
  if (command == Command::kTune) {
    group.flags.push_back({"--objective", "latency|tail|throughput|cpu-time|memory",
                           "What to make smallest (latency)", [](Options& o, Text text) {
                             o.comparison.objective =
                                 static_cast<Objective>(parse_choice(text, kObjectiveNames));
                           }});
    return group;
  }
  group.flags.insert(group.flags.begin(),
                     {{"--vary", "NAME=a,b,c",
                       "One case for each value of a flag below; dim:AXIS for a size, 'default' "
                       "for unset. Several multiply",
                       [](Options& o, Text text) {
                         parse_key_value(text);
                         o.variations.emplace_back(text);
                       }},
                      {"--case", "'FLAGS'", "One whole case (repeatable)",
                       [](Options& o, Text text) { o.cases.emplace_back(text); }}});
  group.flags.insert(
      group.flags.end(),
      {{"--fail-if-slower", "PERCENT", "Exit 3 if a case is surely slower, and by more than this",
        [](Options& o, Text text) { o.comparison.fail_if_slower = parse_percentage(text); }},
       {"--fail-on-mismatch", "", "Exit 3 if a case's outputs do not match",
        [](Options& o, Text) { o.comparison.fail_on_mismatch = true; }}});
  return group;
}

}  // namespace ort_runner
