#include "render/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr double kGrid = 1000;
constexpr std::size_t kMostTicks = 6;

std::string tick_text(double value) {
  if (value >= 1e6) return fmt::format("{:.4g}M", value / 1e6);
  return value >= 1e4 ? fmt::format("{:.4g}k", value / 1e3) : fmt::format("{:.4g}", value);
}

std::string percent_at(const Scale& scale, double at) { return percent_text(scale.place(at)); }

// An entry of a legend. The page's style sheet draws its sign.
std::string key_html(std::string_view sign, std::string_view meaning) {
  if (meaning.empty()) return "";
  return fmt::format(R"(<i class="key {}">{}</i>)", sign, html_escaped(meaning));
}

std::string axis_title(std::string_view title, const Scale& scale) {
  return html_escaped(title) + (scale.is_log ? " (logarithmic)" : "");
}

}  // namespace

double Scale::place(double value) const {
  const double share =
      is_log ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  return share > 0 ? std::min(share, 1.0) : 0;
}

std::vector<double> Scale::ticks() const {
  std::vector<double> values;
  const bool has_decades = is_log && low > 0 && high >= low * 10;
  const double start = has_decades ? low : (high - low) / kMostTicks;
  const bool is_drawable = start > 1e-30 && high < 1e30;
  if (!is_drawable) return values;
  double unit = std::pow(10, std::floor(std::log10(start)));
  if (has_decades) {
    const bool is_wide = high > low * 100;
    while (unit <= high) {
      for (const double factor : {1, 2, 5}) {
        const double value = unit * factor;
        if (value >= low && value <= high && (factor == 1 || !is_wide)) values.push_back(value);
      }
      unit *= high > low * 1e6 ? 100 : 10;
    }
    return values;
  }
  const std::array steps{unit, 2 * unit, 5 * unit, 10 * unit, 20 * unit};
  const double step = *std::ranges::lower_bound(steps, start);
  for (std::size_t i = 0; i <= kMostTicks; ++i) {
    const double value = (std::ceil(low / step) + static_cast<double>(i)) * step;
    if (value <= high) values.push_back(value);
  }
  return values;
}

Scale scale_over(double low, double high) {
  if (low > 0 && high > 10 * low) return {low / 1.15, high * 1.15, true};
  const double room = std::max((high - low) * 0.05, high * 0.005);
  return {std::max(low - room, 0.0), high + room};
}

void Plot::start_series(std::string_view name) {
  constexpr std::size_t kColours = 6;
  colour_ = fmt::format(" data-series={}", series_++ % kColours);
  legend_ += fmt::format("<span{}>{}</span>", colour_, html_escaped(name));
}

void Plot::name_x(double x, std::string_view name) {
  const double place = x_.place(x);
  const char* anchor = place < 0.1 ? "start" : "middle";
  x_names_ += fmt::format(R"(<text x="{}" y="100%" dy="17" text-anchor="{}">{}</text>)",
                          percent_at(x_, x), place > 0.9 ? "end" : anchor, html_escaped(name));
}

void Plot::note_point(Point point, std::string_view note) {
  names_ +=
      fmt::format(R"(<circle{} cx="{}" cy="{:.1f}%" r="3"><title>{}</title></circle>)", colour_,
                  percent_at(x_, point.x), (1 - y_.place(point.y)) * 100, html_escaped(note));
}

void Plot::flag(double x, std::string_view name) {
  names_ += fmt::format(R"(<g class=flag{0}><line x1="{1}" x2="{1}" y1="0" y2="100%"/>)"
                        R"(<text x="{1}" dy="-2" text-anchor="middle">{2}</text></g>)",
                        colour_, percent_at(x_, x), html_escaped(name));
}

void Plot::draw(Mark mark, const std::vector<Point>& points, std::string_view meaning) {
  constexpr std::array kStyles{"line", "band", "points", "outliers", "dotted"};
  if (points.empty()) return;
  // A line without length is drawn as its round cap, which no stretching turns into an ellipse.
  const bool is_dots = mark == Mark::kPoints || mark == Mark::kOutliers;
  std::string steps;
  for (const auto& [x, y] : points) {
    steps += fmt::format("{}{:.0f} {:.0f}{}", is_dots || steps.empty() ? "M" : "L",
                         x_.place(x) * kGrid, (1 - y_.place(y)) * kGrid, is_dots ? "h0" : "");
  }
  const char* style = kStyles.at(static_cast<std::size_t>(mark));
  paths_ += fmt::format(R"(<path{} class="{}" d="{}"/>)", colour_, style, steps);
  if (const std::string key = key_html(style, meaning); !contains(keys_, key)) keys_ += key;
}

void Plot::name_point(Point point, std::string_view name) {
  const bool is_left = x_.place(point.x) < 0.5;
  names_ += fmt::format(R"(<text x="{}" y="{:.1f}%" dx="{}" dy="4" text-anchor="{}">{}</text>)",
                        percent_at(x_, point.x), (1 - y_.place(point.y)) * 100, is_left ? 8 : -8,
                        is_left ? "start" : "end", html_escaped(name));
}

void Plot::column(double from_x, double to_x, double y) {
  // One sample among a million must still show.
  constexpr double kLeastHeight = 15;
  const double left = x_.place(from_x) * kGrid;
  const double width = ((x_.place(to_x) * kGrid) - left) * 0.9;
  columns_ += fmt::format("M{:.0f} {}v-{:.0f}h{:.0f}V{}z", left, kGrid,
                          std::max(y_.place(y) * kGrid, kLeastHeight), width, kGrid);
}

Figure Plot::figure(std::string caption, const AxisTitles& titles) const {
  std::string axes = x_names_;
  for (const double tick : y_.ticks()) {
    axes += fmt::format(R"(<line x1="0" x2="100%" y1="{0:.1f}%" y2="{0:.1f}%"/>)"
                        R"(<text x="-6" y="{0:.1f}%" dy="4" text-anchor="end">{1}</text>)",
                        (1 - y_.place(tick)) * 100, tick_text(tick));
  }
  for (const double tick : x_names_.empty() ? x_.ticks() : std::vector<double>()) {
    axes += fmt::format(R"(<line x1="{0}" x2="{0}" y1="0" y2="100%"/>)"
                        R"(<text x="{0}" y="100%" dy="17" text-anchor="middle">{1}</text>)",
                        percent_at(x_, tick), tick_text(tick));
  }
  const std::string columns =
      columns_.empty() ? "" : fmt::format(R"(<path class="columns" d="{}"/>)", columns_);
  std::string html = fmt::format(
      R"(<div class=axis>{6}</div><div class=plot><svg role="img" aria-label="{0}">{1})"
      R"(<svg viewBox="0 0 {2} {2}" preserveAspectRatio="none">{3}{4}</svg>{5}</svg></div>)"
      R"(<div class="axis x">{7}</div><div class=legend>{8}{9}{10}</div>)",
      html_escaped(caption), axes, kGrid, columns, paths_, names_, axis_title(titles.y, y_),
      axis_title(titles.x, x_), legend_, keys_,
      columns_.empty() ? "" : key_html("plain", titles.y));
  return {std::move(caption), std::move(html)};
}

Figure bar_figure(std::string caption, const std::vector<Bar>& bars, const BarAxis& axis) {
  const std::optional<double>& reference = axis.reference;
  const bool is_log = axis.is_log;
  constexpr std::array kTones{"plain", "good", "bad", "unsure"};
  const double origin = reference.value_or(is_log && !bars.empty() ? bars.front().from : 0);
  Scale scale{origin, origin, is_log};
  for (const Bar& bar : bars) {
    scale.low = std::min(scale.low, bar.from);
    scale.high = std::max(scale.high, bar.to);
  }
  if (is_log) scale = {scale.low / 1.05, scale.high * 1.05, true};
  std::string html;
  for (const Bar& bar : bars) {
    const auto line_at = [&](std::string_view tag, std::optional<double> value) {
      return value ? fmt::format(R"(<{0} style="left:{1}"></{0}>)", tag, percent_at(scale, *value))
                   : "";
    };
    html += fmt::format(
        R"(<div class=bar><span>{}</span><div class="track {}"><i style="left:{};width:{:.1f}%">)"
        "</i>{}{}</div><span>{}</span></div>\n",
        html_escaped(bar.label), kTones.at(static_cast<std::size_t>(bar.tone)),
        percent_at(scale, bar.from), (scale.place(bar.to) - scale.place(bar.from)) * 100,
        line_at("u", reference), line_at("b", bar.mark), html_escaped(bar.text));
  }
  const Scale shown{scale.low * axis.per_unit, scale.high * axis.per_unit, is_log};
  html += "<div class=ticks><div>";
  for (const double tick : shown.ticks())
    html += fmt::format(R"(<s style="left:{}">{}</s>)", percent_at(shown, tick), tick_text(tick));
  html += fmt::format(R"(</div></div><div class="axis x">{}</div><div class=legend>)",
                      axis_title(axis.title, scale));
  for (const auto& [tone, meaning] : axis.tones) {
    if (std::ranges::count(bars, tone, &Bar::tone) > 0)
      html += key_html(kTones.at(static_cast<std::size_t>(tone)), meaning);
  }
  html += key_html("mark", axis.mark) + key_html("reference", axis.reference_line) + "</div>";
  return {std::move(caption), std::move(html)};
}

}  // namespace ort_runner
