#include "render/accuracy/worst_views.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "analysis/tasks/box_match.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// Each with the blanks after it.
std::vector<std::string_view> pieces_to_mark(std::string_view text, bool by_letters) {
  constexpr std::size_t kMostPieces = 1000;
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    std::size_t end = 1;
    const auto goes_on = [&] {
      return by_letters ? (text[end] & 0xC0) == 0x80 : text[end] == ' ' || text[end - 1] != ' ';
    };
    while (end < text.size() && (goes_on() || pieces.size() == kMostPieces)) ++end;
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  return pieces;
}

Words spoken_forms(const std::vector<std::string_view>& pieces) {
  Words forms;
  for (const std::string_view piece : pieces) {
    std::erase_if(forms.emplace_back(lower_case(piece)),
                  [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
  }
  return forms;
}

void add_stretch(MarkedText& marked, std::string_view piece, bool differs) {
  if (marked.empty() || marked.back().second != differs) {
    // The blank after a difference is no part of it.
    const bool has_blank = !marked.empty() && !differs && marked.back().first.ends_with(' ');
    if (has_blank) marked.back().first.pop_back();
    marked.emplace_back(has_blank ? " " : "", differs);
  }
  marked.back().first += piece;
}

std::string marked_html(const MarkedText& marked) {
  std::string html;
  for (const auto& [stretch, differs] : marked)
    html += differs ? "<mark>" + html_escaped(stretch) + "</mark>" : html_escaped(stretch);
  return html.empty() ? "<i>nothing</i>" : html;
}

std::string said_html(std::string_view who, const std::string& html) {
  return fmt::format("<div><small>{}</small>{}</div>", html_escaped(who), html);
}

// The two kinds differ in their line as well as in their colour.
std::string boxes_html(const std::vector<Box>& given, std::string_view side, const Box& frame,
                       const WorstOfCase& one) {
  constexpr std::size_t kMostDrawn = 100;
  constexpr std::size_t kMostNamed = 6;
  const std::vector<Box> boxes = in_pixels(given, frame);
  const Words names(one.class_names.begin(), one.class_names.end());
  const auto share = [](double part, double whole) { return std::clamp(part / whole, 0.0, 1.0); };
  std::string html;
  for (const Box& box : first_of(boxes, kMostDrawn)) {
    const bool has_classes = one.task == TaskKind::kBoxes;
    const std::string name = html_escaped(fmt::format(
        "{} {:.2f}", has_classes ? name_of_class(names, box.label) : "mean", box.score));
    html += fmt::format(R"(<b class={} title="{}" style="inset:{} {} {} {}">{}</b>)", side, name,
                        percent_text(share(box.top, frame.bottom)),
                        percent_text(1 - share(box.right, frame.right)),
                        percent_text(1 - share(box.bottom, frame.bottom)),
                        percent_text(share(box.left, frame.right)),
                        has_classes && boxes.size() <= kMostNamed ? "<u>" + name + "</u>" : "");
  }
  return html;
}

std::string picture_html(const WorstSample& worst, const WorstOfCase& one) {
  // A saved report may hold anything.
  const auto is_base64 = [](unsigned char c) {
    return (c < 128 && std::isalnum(c) != 0) || c == '+' || c == '/' || c == '=';
  };
  const bool has_picture = worst.picture && std::ranges::all_of(*worst.picture, is_base64);
  const bool has_size = worst.input_size.size() == 2 && std::ranges::min(worst.input_size) > 1;
  const bool has_boxes = has_size && !(worst.boxes.empty() && worst.reference_boxes.empty());
  if (!has_picture && !has_boxes) return "";
  std::string html =
      has_picture
          ? fmt::format(R"(<img alt="The sample" src="data:image/jpeg;base64,{}">)", *worst.picture)
          : "";
  if (!has_boxes) return fmt::format("<div class=shot>{}</div>", html);
  const Box frame{.right = static_cast<double>(worst.input_size[1]),
                  .bottom = static_cast<double>(worst.input_size[0])};
  return fmt::format(R"(<div class=shot style="aspect-ratio:{}/{}">{}{}{}</div>)", frame.right,
                     frame.bottom, html, boxes_html(worst.reference_boxes, "first", frame, one),
                     boxes_html(worst.boxes, "second", frame, one));
}

std::string answers_html(const WorstSample& worst, const WorstOfCase& one) {
  if (one.task == TaskKind::kBoxes) return html_escaped(kept_boxes_text(worst));
  if (!worst.answer)
    return text_or(worst.agreement, percent_text, "") + (worst.agreement ? " kept" : "");
  const std::string reference = worst.reference_answer.value_or("");
  const bool differs = reference != *worst.answer;
  const auto [first, second] =
      one.task == TaskKind::kText
          ? marked_differences(reference, *worst.answer)
          : std::pair(MarkedText{{reference, differs}}, MarkedText{{*worst.answer, differs}});
  return fmt::format("{}<div class=sides>{}{}</div>",
                     worst.label ? said_html("label", html_escaped(*worst.label)) : "",
                     said_html("reference", marked_html(first)),
                     said_html(one.name, marked_html(second)));
}

}  // namespace

std::string name_of_worst(const WorstSample& worst) {
  const std::string file =
      std::filesystem::path(with_slashes(worst.source.value_or(""))).filename().string();
  return worst.chunk ? fmt::format("{}, chunk {}", file, *worst.chunk)
                     : fmt::format("{}{}{}", worst.sample, file.empty() ? "" : " in ", file);
}

std::pair<MarkedText, MarkedText> marked_differences(std::string_view first,
                                                     std::string_view second) {
  first = trim(first);
  second = trim(second);
  const bool by_letters = !contains(first, " ") && !contains(second, " ");
  const auto [a, b] =
      std::pair(pieces_to_mark(first, by_letters), pieces_to_mark(second, by_letters));
  const auto [said_a, said_b] = std::pair(spoken_forms(a), spoken_forms(b));
  // The length of the longest common sequence from each pair of places on.
  std::vector common(a.size() + 1, std::vector<int>(b.size() + 1));
  for (std::size_t i = a.size(); i-- > 0;) {
    for (std::size_t j = b.size(); j-- > 0;) {
      common[i][j] = said_a[i] == said_b[j] ? common[i + 1][j + 1] + 1
                                            : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  std::pair<MarkedText, MarkedText> marked;
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    if (i < a.size() && j < b.size() && said_a[i] == said_b[j]) {
      add_stretch(marked.first, a[i++], false);
      add_stretch(marked.second, b[j++], false);
    } else if (j == b.size() || (i < a.size() && common[i + 1][j] >= common[i][j + 1])) {
      add_stretch(marked.first, a[i++], true);
    } else {
      add_stretch(marked.second, b[j++], true);
    }
  }
  return marked;
}

std::string kept_boxes_text(const WorstSample& worst) {
  const BoxPairs pairs = pair_boxes(worst.reference_boxes, worst.boxes);
  const auto kept =
      pairs.size() - static_cast<std::size_t>(std::count(pairs.begin(), pairs.end(), std::nullopt));
  return fmt::format(
      "keeps {} of {}{}", kept, pairs.size(),
      worst.boxes.size() > kept ? fmt::format(", adds {}", worst.boxes.size() - kept) : "");
}

std::optional<Figure> worst_samples_figure(const WorstOfCase& one) {
  std::string cards;
  bool has_pictures = false;
  for (const WorstSample& worst : one.samples) {
    const std::string picture = picture_html(worst, one);
    if (picture.empty() && !worst.text && one.task != TaskKind::kText) continue;
    has_pictures |= !picture.empty();
    cards += fmt::format("<div class=card><small>sample {}</small>{}{}{}</div>\n",
                         html_escaped(name_of_worst(worst)), picture,
                         worst.text ? "<q>" + html_escaped(*worst.text) + "</q>" : "",
                         answers_html(worst, one));
  }
  if (cards.empty()) return std::nullopt;
  const bool has_boxes = one.task == TaskKind::kBoxes || one.task == TaskKind::kMap;
  const std::string legend =
      has_boxes
          ? fmt::format(R"(<div class=legend><i class="key first">The reference's {0}</i>)"
                        R"(<i class="key second">The {0} of {1}</i></div>)",
                        one.task == TaskKind::kMap ? "regions" : "boxes", html_escaped(one.name))
          : "";
  return Figure{
      fmt::format("Where {} is furthest from the reference.{}{}", one.name,
                  has_pictures ? " Each picture is as the model saw it." : "",
                  one.task == TaskKind::kText ? " What only one of the two says is marked." : ""),
      fmt::format(R"({}<div class="cards{}">{}</div>)", legend, has_pictures ? " pictures" : "",
                  cards)};
}

}  // namespace ort_runner
