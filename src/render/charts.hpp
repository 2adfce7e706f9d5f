#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/document.hpp"

// Charts for the page. Marks stretch with its width, while text keeps its size.
namespace ort_runner {

struct Point {
  double x = 0;
  double y = 0;
};

struct Scale {
  double low = 0;
  double high = 1;
  bool is_log = false;

  // From 0 to 1.
  double place(double value) const;
  std::vector<double> ticks() const;
};

// With some room at each end. It is logarithmic if that is what it takes to see the small values.
Scale scale_over(double low, double high);

struct AxisTitles {
  std::string x;
  std::string y;
};

class Plot {
 public:
  // A band's points are its outline.
  enum class Mark : std::uint8_t { kLine, kBand, kPoints, kOutliers, kDotted };

  Plot(Scale x, Scale y) : x_(x), y_(y) {}

  // What is drawn from here on has a colour of its own, and this name in the legend.
  void start_series(std::string_view name);
  // In place of the x axis's numbers.
  void name_x(double x, std::string_view name);

  // The legend explains each `meaning` once.
  void draw(Mark mark, const std::vector<Point>& points, std::string_view meaning = "");
  // A dot that shows its note under the pointer.
  void note_point(Point point, std::string_view note);
  // A dashed line from top to bottom, with its name above.
  void flag(double x, std::string_view name);
  void name_point(Point point, std::string_view name);
  void column(double from_x, double to_x, double y);

  Figure figure(std::string caption, const AxisTitles& titles) const;

 private:
  Scale x_;
  Scale y_;
  std::string paths_;
  std::string columns_;
  std::string names_;
  std::string x_names_;
  std::string legend_;
  std::string keys_;
  std::string colour_;  // an attribute
  std::size_t series_ = 0;
};

struct Bar {
  enum class Tone : std::uint8_t { kPlain, kGood, kBad, kUnsure };

  std::string label;
  std::string text;
  double from = 0;
  double to = 0;
  std::optional<double> mark;
  Tone tone = Tone::kPlain;
};

struct BarAxis {
  std::string title;
  // What the legend says of each. It leaves out those that are empty.
  std::vector<std::pair<Bar::Tone, std::string>> tones;
  std::string mark;
  std::string reference_line;
  std::optional<double> reference;  // gets a dashed line
  bool is_log = false;
  double per_unit = 1;  // from a bar's values to the title's unit
};

// A labelled row for each bar, all on one scale.
Figure bar_figure(std::string caption, const std::vector<Bar>& bars, const BarAxis& axis);

}  // namespace ort_runner
