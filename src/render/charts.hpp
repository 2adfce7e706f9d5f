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

class Plot {
 public:
  // A band's points are its outline.
  enum class Mark : std::uint8_t { kLine, kBand, kPoints, kOutliers };

  Plot(Scale x, Scale y) : x_(x), y_(y) {}

  void draw(Mark mark, const std::vector<Point>& points);
  void name_point(Point point, std::string_view name);
  void column(double from_x, double to_x, double y);

  Figure figure(std::string caption) const;

 private:
  Scale x_;
  Scale y_;
  std::string paths_;
  std::string columns_;
  std::string names_;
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

// A labelled row for each bar, all on one scale. `reference` gets a dashed line.
Figure bar_figure(std::string caption, const std::vector<Bar>& bars,
                  std::optional<double> reference = std::nullopt, bool is_log = false);

}  // namespace ort_runner
