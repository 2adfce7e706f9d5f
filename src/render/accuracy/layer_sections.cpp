#include "render/accuracy/accuracy_sections.hpp"

#include <algorithm>

#include "analysis/judge/verdict.hpp"
#include "analysis/layers/layer_results.hpp"
#include "model/conversion/overflow.hpp"
#include "render/accuracy/layer_cure.hpp"
#include "render/charts.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kLayersInText = 10;
constexpr std::size_t kLayersOnPage = 200;

// Less error than this is float32's own rounding, and would flatten the plot.
constexpr double kHighestPlottedDb = 100;

std::string layer_db_text(const std::optional<double>& error) {
  if (!error) return "n/a";
  const auto sqnr = sqnr_of_error(*error);
  return sqnr ? fmt::format("{:.1f}", *sqnr) : "exact";
}

std::string conversion_text(const std::string& format) {
  static const KeyValues kTexts{{"qdq", "QDQ"},
                                {"operator", "operator format"},
                                {"dynamic", "dynamic int8"},
                                {"nbits", "weights in blocks (MatMulNBits)"},
                                {"float16", "float16"}};
  const auto found = kTexts.find(format);
  return found == kTexts.end() ? "not one of ONNX Runtime's" : found->second;
}

std::string blame_sentence(const std::vector<LayerResult>& layers, bool has_task) {
  const LayerResult& worst = layers.front();
  const std::string node = worst.node + if_any(worst.file, " in {}");
  const char* harmed = has_task ? "answers" : "outputs";
  if (!worst.harm) return fmt::format("Converting {} makes the outputs NaN or infinite.", node);
  if (*worst.harm == 0)
    return fmt::format("No node's conversion changes the {} on these samples.", harmed);
  return fmt::format("{} harms the {} most: {} of the harm of all {}.", node, harmed,
                     percent_text(worst.harm_share), count_text(layers.size(), "converted node"));
}

std::string file_sentence(const FileBlame& file) {
  if (file.converted_nodes == 0) return file.file + " has no converted node.";
  const std::string kept = file.in_float ? agreement_text(*file.in_float) : "";
  return fmt::format("{} does {} of the harm, in {}.{}", file.file, percent_text(file.harm_share),
                     count_text(file.converted_nodes, "converted node"),
                     kept.empty() ? "" : " With that file in float, the model " + kept + ".");
}

std::string harm_text(const LayerResult& layer, bool has_task) {
  if (!layer.harm) return "NaN";
  return has_task ? fmt::format("{:.3g}", *layer.harm * 100) : layer_db_text(layer.harm);
}

// Names that differ only in their middle are common, so each is shown whole.
void make_room_for_names(Table& table) {
  if (fits_terminal(table)) return;
  for (Row& row : table.rows) row.erase(row.begin() + 1);
  table.text_columns = 1;
  table.rows[0].back() = "accum.";
  table.rows[1][1] = "";
  constexpr std::size_t kRoomForName = 47;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const std::string& name = table.rows[i].front();
    std::string& remark = table.remarks[i];
    if (display_width(printable(name)) > kRoomForName)
      remark = remark.empty() ? name : fmt::format("{}; {}", name, remark);
  }
}

Table layer_table(std::span<const LayerResult> layers, bool has_task, Medium medium) {
  Table table{{{"node", "operator", "share", "harm", "own", "accumulated"},
               {"", "", "of harm", has_task ? "%" : "dB", "dB", "dB"}},
              2,
              2,
              {"", ""}};
  for (const LayerResult& layer : layers) {
    table.rows.push_back({layer.node, layer.op_type, percent_text(layer.harm_share),
                          harm_text(layer, has_task), layer_db_text(layer.own_error),
                          layer_db_text(layer.accumulated_error)});
    Words remarks;
    if (layer.file && layer.file != layers.front().file) remarks.push_back("in " + *layer.file);
    if (layer.overflows) remarks.emplace_back("overflows");
    if (!layer.with_nodes.empty()) remarks.push_back("with " + list_text(layer.with_nodes));
    if (layer.measured_with > 1)
      remarks.push_back(fmt::format("an even share of {} nodes' harm", layer.measured_with));
    table.remarks.push_back(joined(remarks, "; "));
  }
  if (medium == Medium::kTerminal) make_room_for_names(table);
  return table;
}

// The plots have one scale, on which a task's harm of 10% is 20 dB.
std::vector<LayerResult> with_harm_as_power(std::vector<LayerResult> layers, bool has_task) {
  for (LayerResult& layer : layers) {
    layer.harm = error_of_harm(layer, has_task);
    layer.harm_sqnr_db = sqnr_of_error(layer.harm.value_or(0));
  }
  return layers;
}

std::optional<Figure> graph_figure(std::vector<LayerResult> layers) {
  std::ranges::sort(layers, {}, &LayerResult::position);
  Scale decibels{kHighestPlottedDb, 0};
  const auto points_of = [&](std::optional<double> LayerResult::* sqnr) {
    std::vector<Point> points;
    for (const LayerResult& layer : layers) {
      const auto& value = layer.*sqnr;
      if (!value || *value > kHighestPlottedDb) continue;
      points.push_back({static_cast<double>(layer.position), *value});
      decibels = {std::min(decibels.low, *value - 2), std::max(decibels.high, *value + 2)};
    }
    return points;
  };
  const auto accumulated = points_of(&LayerResult::accumulated_sqnr_db);
  const auto own = points_of(&LayerResult::own_sqnr_db);
  const auto harm = points_of(&LayerResult::harm_sqnr_db);
  if (decibels.low >= decibels.high) return std::nullopt;
  Plot plot({0, static_cast<double>(layers.size() + 1)}, decibels);
  plot.draw(Plot::Mark::kLine, accumulated, "Accumulated error");
  plot.draw(Plot::Mark::kPoints, own, "The node's own error");
  plot.draw(Plot::Mark::kOutliers, harm, "Its harm to the outputs");
  return plot.figure(
      "The errors along the converted nodes; lower is worse. A harm of 10% is drawn at 20 dB.",
      {"Converted nodes, in the graph's order", "SQNR (dB)"});
}

// The plot for a medium that has only text: the worst of each stretch of the graph, as a digit.
Code graph_strip(const std::vector<LayerResult>& layers) {
  constexpr std::size_t kMostColumns = 60;
  const std::size_t columns = std::min(layers.size(), kMostColumns);
  const auto strip = [&](std::string_view name, std::optional<double> LayerResult::* error) {
    std::vector<double> worst(columns, -1);
    for (const LayerResult& layer : layers) {
      const auto column = static_cast<std::size_t>((layer.position - 1) * columns / layers.size());
      if (column < columns) worst[column] = std::max(worst[column], (layer.*error).value_or(-1));
    }
    std::string text = fmt::format("{:<13}", name);
    for (const double one : worst) {
      const double tens = std::clamp(sqnr_of_error(one).value_or(kHighestPlottedDb) / 10, 0.0, 9.0);
      text += one < 0 ? '!' : static_cast<char>('0' + static_cast<int>(tens));
    }
    return text;
  };
  return {joined({"Below, each digit is one converted node, in graph order. Lower is worse:",
                  "2 means an SQNR of 20 to 29 dB, and ! means that there is no figure.",
                  "In a long graph, a digit stands for the worst of several nodes.",
                  strip("harm", &LayerResult::harm), strip("own", &LayerResult::own_error),
                  strip("accumulated", &LayerResult::accumulated_error)},
                 "\n")};
}

void add_overflow(const Overflow& overflow, const std::vector<LayerResult>& layers,
                  Section& section) {
  constexpr double kHarmlessError = 1e-4;
  std::string text =
      fmt::format("first at {}: {} reaches {:.3g}, and float16 ends at {:.0f}.", overflow.node,
                  overflow.tensor, overflow.largest.value_or(0), kLargestFloat16);
  const auto layer = std::ranges::find(layers, overflow.node, &LayerResult::node);
  if (layer != layers.end() && layer->harm && *layer->harm < kHarmlessError) {
    text += " It does no harm on these samples and this provider.";
  }
  section.alert("overflow", text);
}

void add_trust(const Blame& blame, Section& section) {
  const std::string matched =
      fmt::format("{} of {} ({})", blame.matched_nodes, count_text(blame.nodes, "node"),
                  percent_text(blame.matched_share));
  section.field("format", conversion_text(blame.format));
  if (blame.matched_nodes == blame.nodes) {
    section.field("matched", matched);
  } else {
    section.alert("matched", matched + "; the rest are blamed in groups");
  }
  section.field("measured", fmt::format("{} on {}", count_text(blame.trials, "trial model"),
                                        count_text(blame.samples, "sample")));
  if (blame.task)
    section.field("harm", "how far a node's conversion moves the answers; 100% loses them all");
  if (blame.trials_differ) section.alert("in the trials", *blame.trials_differ);
  if (!blame.splicing_is_faithful) {
    section.alert("trial models",
                  "A trial model with every node converted does not give the converted model's "
                  "outputs, so the ranking and the estimates are doubtful.");
  }
  if (blame.unconverted_sqnr_db) {
    section.alert(
        "not a layer",
        fmt::format("Even with no node converted, {}. So no node in the ranking causes that error. "
                    "Check the provider, the settings and the inputs' type.",
                    blame.task
                        ? "the answers move by " +
                              percent_text(std::pow(10, -*blame.unconverted_sqnr_db / 20))
                        : fmt::format("the SQNR is only {:.1f} dB", *blame.unconverted_sqnr_db)));
  }
  if (!blame.taps) {
    section.alert("inner tensors",
                  "They could not be read: " + one_line(blame.why_no_taps.value_or("")));
  } else if (blame.taps->outputs_unchanged) {
    section.field("inner tensors", "Reading them did not change the outputs.");
  } else {
    section.alert(
        "inner tensors",
        fmt::format("The columns 'own' and 'accumulated' are approximate, because reading inner "
                    "tensors changed the outputs{}. The column 'harm' is not affected.",
                    if_any(blame.taps->sqnr_db, " (SQNR {:.1f} dB)")));
  }
}

}  // namespace

void add_layer_sections(const std::string& label, const LayerFindings& findings, Medium medium,
                        Document& document) {
  Section section{"layers of " + label};
  const std::vector<LayerResult>& layers = findings.layers;
  if (findings.why_no_layers)
    section.alert(layers.empty() ? "not ranked" : "no cure", one_line(*findings.why_no_layers));
  if (!findings.blame || layers.empty()) return document.push_back(std::move(section));
  const Blame& blame = *findings.blame;
  const bool has_task = blame.task.has_value();
  const auto shown = first_of(layers, medium == Medium::kPage ? kLayersOnPage : kLayersInText);
  const std::vector<LayerResult> plotted = with_harm_as_power(layers, has_task);
  for (const FileBlame& file : blame.files) section.add(Paragraph{file_sentence(file)});
  section.add(Paragraph{blame_sentence(layers, has_task)});
  if (const auto figure = medium == Medium::kPage ? graph_figure(plotted) : std::nullopt)
    section.add(*figure);
  section.add(layer_table(shown, has_task, medium));
  if (shown.size() < layers.size())
    section.field("not shown",
                  fmt::format("{} more, which the report has", layers.size() - shown.size()));
  if (medium != Medium::kPage && layers.size() > kLayersInText) section.add(graph_strip(plotted));
  if (blame.first_overflow) add_overflow(*blame.first_overflow, plotted, section);
  add_trust(blame, section);
  document.push_back(std::move(section));
  if (blame.cure) document.push_back(cure_section(label, findings));
}

}  // namespace ort_runner
