#include "render/accuracy/layer_cure.hpp"

#include "analysis/judge/verdict.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

std::string cure_sentence(const Cure& cure, std::size_t nodes) {
  const std::string list = count_text(nodes, "node");
  if (cure.verdict == CureVerdict::kNotNeeded) {
    return cure.is_for_gates
               ? "No node needs to stay in float: on these samples, the model meets "
                 "the gates given to `accuracy`."
               : "No node needs to stay in float: it answers almost as the reference does.";
  }
  const char* goal =
      cure.is_for_gates ? "meet the gates given to `accuracy`" : "recover most of the loss";
  if (cure.verdict == CureVerdict::kCured)
    return fmt::format("Leave {} in float to {}.", list, goal);
  if (cure.is_enough) {
    return fmt::format("The loss is spread over many nodes: it takes {} in float to {}.", list,
                       goal);
  }
  return fmt::format(
      "The loss is spread over many nodes: no short list is enough to {}. {}", goal,
      nodes == 0 ? "None that was tried helps." : "This is the best that was found.");
}

}  // namespace

Section cure_section(const std::string& label, const LayerFindings& findings) {
  const Blame& blame = findings.blame.value();
  const Cure& cure = blame.cure.value();
  std::string sentence = cure_sentence(cure, findings.exclude.size());
  if (cure.answers) sentence += " It then " + agreement_text(*cure.answers) + ".";
  if (blame.trials_differ) sentence += " This holds where " + *blame.trials_differ + ".";
  Section section{"what to leave in float in " + label, {Paragraph{sentence}}};
  if (findings.exclude.empty()) return section;
  if (blame.files.empty()) section.field("exclude", joined(findings.exclude, ", "));
  for (const FileBlame& file : blame.files) {
    if (!file.exclude.empty())
      section.field("exclude", fmt::format("in {}: {}", file.file, joined(file.exclude, ", ")));
  }
  if (!cure.already_in_float.empty())
    section.field("also exclude", list_text(cure.already_in_float) + " (in float already)");
  Words expected;
  if (cure.score) expected.push_back("score " + percent_text(*cure.score));
  if (cure.drop) expected.push_back(fmt::format("drop {:.1f} points", *cure.drop * 100));
  if (cure.top_1_agreement && !cure.answers)
    expected.push_back("agreement " + percent_text(*cure.top_1_agreement));
  if (cure.sqnr_db) expected.push_back(fmt::format("SQNR {:.1f} dB", *cure.sqnr_db));
  if (cure.recovered) expected.push_back(percent_text(*cure.recovered) + " of the loss gone");
  if (!expected.empty()) section.field("accuracy", "estimated: " + joined(expected, ", "));
  if (const auto& tries = cure.time_ratio_tries; !tries.empty()) {
    const auto each = cure.sample_ms ? " (about " + time_text(*cure.sample_ms) + " a sample)" : "";
    section.field("time",
                  fmt::format("estimated: the model would take {} to {} times as long as now{}",
                              ratio_text(tries.front()), ratio_text(tries.back()), each));
  }
  if (cure.code) {
    section.add(Paragraph{
        "Convert again like this, with your other arguments as before, and check the result:"});
    section.add(Code{*cure.code});
  }
  return section;
}

}  // namespace ort_runner
