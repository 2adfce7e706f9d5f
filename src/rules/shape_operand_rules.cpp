// What operators ask of operands that are axes, shapes or sizes.
#include <fmt/format.h>

#include <algorithm>

#include "rules/uses.hpp"

namespace ort_runner {
namespace {

double rank_of(const Facts& tensor) {
  return tensor.shape ? static_cast<double>(tensor.rank()) : kNotKnown;
}

// The axis that position i of a list is about, where the first ones are meant unless it is said.
double listed_axis(const Use& u, std::size_t axes_input, double i) {
  const auto axes = u.list("axes", axes_input).value_or(Quantities());
  const auto at = static_cast<std::size_t>(i);
  return at < axes.size() && axes[at].is_known() ? axes[at].value : i;
}

void first_axes(Use& u, std::size_t input) {
  u.need_list(input, "lists axes", [](double i, double) { return i; });
}

void last_axes(Use& u) {
  u.need_list(1, "lists axes", [](double i, double count) { return i - count; });
}

void reshape(Use& u) {
  const Quantities given = u.list("", 1).value_or(Quantities());
  std::vector<double> shape;
  double rest = u.in(0).count().value;
  double* last_free = nullptr;
  shape.reserve(given.size());
  for (const Quantity& size : given) {
    const auto axis = static_cast<double>(shape.size());
    const double kept = given.size() == u.in(0).rank() ? u.in(0).size(axis).value : 1;
    shape.push_back(size.is_known() ? size.value : u.declared(axis, kept));
    if (shape.back() > 0 && (size.is_known() || std::fmod(rest, shape.back()) == 0)) {
      rest /= shape.back();
    } else if (!size.is_known()) {
      shape.back() = 1;
    }
    if (!size.is_known()) last_free = &shape.back();
  }
  if (last_free == nullptr) return;
  if (std::ranges::none_of(shape, [](double size) { return size <= 0; })) *last_free *= rest;
  u.ask(1, {list_of(shape), "is the new shape of a tensor"});
}

void squeeze(Use& u) {
  std::vector<double> ones;
  for (std::size_t axis = 0; axis < u.in(0).rank(); ++axis) {
    if ((*u.in(0).shape)[axis].value == 1) ones.push_back(static_cast<double>(axis));
  }
  u.need_list(1, "lists axes of size 1", [&](double i, double) {
    return i < static_cast<double>(ones.size()) ? ones[static_cast<std::size_t>(i)] : kNotKnown;
  });
}

void slice_bounds(Use& u) {
  const double count = u.in(1).count().value;
  Demand ends{.why = "ends a slice, at the full length", .strength = Strength::kWish};
  for (int i = 0; i < count && i < rank_of(u.in(0)); ++i) {
    ends.values.domains.push_back(exactly(u.in(0).size(listed_axis(u, 3, i)).value));
  }
  u.ask(2, std::move(ends));
  u.wish(1, exactly(0), "starts a slice");
  first_axes(u, 3);
  u.need(4, exactly(1), "is the step of a slice");
}

void split_sizes(Use& u) {
  const double size = u.in(0).size(u.number("axis", 0)).value;
  u.need_list(1, fmt::format("divides an axis of size {}", size), [&](double i, double count) {
    if (u.in(1).rank() == 0) return is_nan(size) ? size : 1;
    return std::floor(size * (i + 1) / count) - std::floor(size * i / count);
  });
}

void resize(Use& u) {
  const auto scale = [&](double axis) {
    return axis >= 2 || axis < 0 || u.in(0).rank() <= 2 ? 2.0 : 1.0;
  };
  const auto target = [&](double i, double) {
    const double axis = listed_axis(u, u.input_count(), i);
    return u.declared(axis, u.in(0).size(axis).value * scale(axis));
  };
  const std::size_t scales = u.input_count() == 2 ? 1 : 2;
  u.need_list(
      scales, "scales a tensor up",
      [&](double i, double) { return scale(listed_axis(u, u.input_count(), i)); }, Role::kSize);
  u.need_list(3, "is the target size of a resize", target, Role::kSize);
  if (scales == 2) {
    u.need_list(1, "is the region to resize",
                [](double i, double count) { return i < count / 2 ? 0 : 1; });
  }
}

void range(Use& u) {
  const double start = u.in(0).from_values ? 0 : u.in(0).scalar().value;
  u.wish(0, exactly(0), "starts a range");
  u.need(2, exactly(1), "is the step of a range");
  if (u.in(2).scalar().value < 0) return;
  u.need(1, from(start + 1), "ends a range", Role::kAmount);
  u.hint(1, exactly(start + u.declared(0, 10)), "ends a range", Role::kSize);
}

void unpool(Use& u) {
  u.need(1, indices_below(u.in(0).count().value), "indexes the unpooled tensor");
  u.need_list(2, "is the unpooled shape", [&](double i, double) {
    const double size = u.in(0).size(i).value;
    if (i < 2) return size;
    const auto axis = static_cast<std::size_t>(i - 2);
    return u.declared(
        i, ((size - 1) * u.number("strides", 1, axis)) + u.number("kernel_shape", 1, axis));
  });
}

// Blocks of one element, all in one row.
void columns_to_image(Use& u) {
  u.need(2, exactly(1), "is the shape of a block");
  u.need_list(1, "is the shape of an image", [&](double i, double count) {
    if (i + 1 < count) return 1.0;
    const auto rank = static_cast<std::size_t>(count);
    const auto padding = [&](std::size_t axis) {
      return u.number("pads", 0, axis) + u.number("pads", 0, rank + axis);
    };
    double blocks = u.in(0).size(2).value;
    for (std::size_t axis = 0; axis + 1 < rank; ++axis) {
      blocks /= std::floor(padding(axis) / u.number("strides", 1, axis)) + 1;
    }
    return ((blocks - 1) * u.number("strides", 1, rank - 1)) + 1 - padding(rank - 1);
  });
}

void top_k(Use& u) {
  const double axis = u.number("axis", -1);
  const double size = u.in(0).size(axis).value;
  const std::string why = fmt::format("counts the top elements of {}", size);
  u.need(1, {.low = 1, .high = size, .whole = true}, why);
  u.hint(1, exactly(u.declared(axis, std::min(size, 10.0))), why, Role::kSize);
}

constexpr auto kShapeOperandRules = std::to_array<ValueRule>({
    {"Reshape", reshape},
    {"Expand",
     [](Use& u) {
       u.need_list(1, "is the shape to expand to", [&](double i, double count) {
         return u.declared(i - count,
                           count - i <= rank_of(u.in(0)) ? u.in(0).size(i - count).value : 1);
       });
     }},
    {"ConstantOfShape",
     [](Use& u) {
       u.need(0, from(1), "is the shape of a new tensor");
       Demand shape{
           .why = "is the shape of a new tensor", .strength = Strength::kHint, .role = Role::kSize};
       for (std::size_t i = 0; i < u.result().rank(); ++i) {
         shape.values.domains.push_back(exactly(u.declared(static_cast<double>(i), 4)));
       }
       u.ask(0, std::move(shape));
     }},
    {"Tile",
     [](Use& u) {
       u.need_list(
           1, "counts repeats",
           [&](double i, double) {
             const double size = u.in(0).size(i).value;
             return size > 0 ? std::ceil(u.declared(i, size) / size) : 1;
           },
           Role::kSize);
     }},
    {"ReduceL1 ReduceL2 ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare CumSum CumProd",
     last_axes},
    {"ReduceLogSum",
     [](Use& u) {
       last_axes(u);
       u.need(0, from(0.001), "has its logarithm taken");
     }},
    {"Unsqueeze", [](Use& u) { first_axes(u, 1); }},
    {"Squeeze", squeeze},
    {"Slice", slice_bounds},
    {"Split SplitToSequence", split_sizes},
    {"Pad",
     [](Use& u) {
       u.need(1, from(0), "is an amount of padding");
       u.hint(1, exactly(u.text("mode") == "reflect" ? 0 : 1), "is an amount of padding");
       first_axes(u, 3);
     }},
    {"Resize Upsample", resize},
    {"CenterCropPad",
     [](Use& u) {
       u.need_list(1, "is the shape to crop to", [&](double i, double) {
         const double axis = listed_axis(u, 2, i);
         return u.declared(axis, u.in(0).size(axis).value);
       });
     }},
    {"AffineGrid",
     [](Use& u) {
       u.need_list(1, "is the size of a grid", [&](double i, double) {
         return i == 0 ? u.in(0).size(0).value : u.declared(i - 1, 8);
       });
     }},
    {"Range", range},
    {"TopK", top_k},
    {"MaxUnpool", unpool},
    {"Col2Im", columns_to_image},
    {"BlackmanWindow HammingWindow HannWindow",
     [](Use& u) { u.need(0, exactly(u.declared(0, 16)), "is the size of a window"); }},
    {"DFT",
     [](Use& u) {
       u.need(1, exactly(u.in(0).size(u.number("axis", 1)).value), "is the length of a transform");
       u.need(2, exactly(1), "is the axis of a transform");
     }},
    {"STFT",
     [](Use& u) {
       const double frame =
           u.has(2) ? u.in(2).size(0).value : std::min(u.in(0).size(1).value, 400.0);
       u.need(1, exactly(std::ceil(frame / 2)), "is the step between frames");
       u.need(3, exactly(frame), "is the length of a frame");
     }},
    {"MelWeightMatrix",
     [](Use& u) {
       constexpr std::array kSettings{8.0, 400.0, 16000.0, 0.0, 4000.0};
       for (std::size_t i = 0; i < kSettings.size(); ++i) {
         u.wish(i, exactly(kSettings.at(i)), "sets up a mel filter bank");
       }
     }},
});

}  // namespace

std::span<const ValueRule> shape_operand_rules() { return kShapeOperandRules; }

}  // namespace ort_runner
