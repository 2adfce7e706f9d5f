#include "analysis/statistics/quantiles.hpp"
#include "render/charts.hpp"
#include "render/sections/loop/loop_sections.hpp"
#include "render/sections/run_sections.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostShownTokens = 12;
constexpr std::size_t kMostDepthPoints = 400;
constexpr std::size_t kDepthStretches = 8;

std::string rate_text(const std::optional<double>& per_second) {
  if (!per_second) return "n/a";
  if (*per_second < 10) return fmt::format("{:.2f}", *per_second);
  return fmt::format("{:.{}f}", *per_second, *per_second < 100 ? 1 : 0);
}

TimeScale step_scale(const std::vector<const Generation*>& all) {
  std::optional<double> least;
  for (const Generation* one : all) {
    const auto& ms = one->step_p50_ms ? one->step_p50_ms : one->first_token_ms;
    if (ms) least = std::min(least.value_or(*ms), *ms);
  }
  return TimeScale(least);
}

// The medians of that many stretches of the steps.
std::vector<Point> depth_points(const Generation& generation, std::size_t most) {
  Times times;
  for (const DepthStep& step : generation.depths) times.push_back(step.p50_ms);
  const std::size_t count = std::min(most, times.size());
  std::vector<Point> points;
  for (std::size_t i = 0; i < count; ++i) {
    const auto stretch = stretch_of(times, i, count);
    const auto middle =
        static_cast<std::size_t>(stretch.data() - times.data()) + (stretch.size() / 2);
    points.push_back({static_cast<double>(generation.depths.at(middle).depth), median(stretch)});
  }
  return points;
}

void add_depths(const Run& run, const TimeScale& scale, Medium medium, Section& section) {
  std::vector<std::vector<Point>> lines;
  std::vector<Point> all;
  for (const Generation& one : run.generations) {
    lines.push_back(
        depth_points(one, medium == Medium::kPage ? kMostDepthPoints : kDepthStretches));
    std::ranges::copy(lines.back(), std::back_inserter(all));
  }
  if (all.size() < 2) return;
  const auto [shallow, deep] = std::ranges::minmax(all, {}, &Point::x);
  if (medium != Medium::kPage) {
    return section.field("by depth",
                         fmt::format("a step takes {} with {:g} token{} cached, and {} with {:g}",
                                     scale.text(shallow.y), shallow.x, shallow.x == 1 ? "" : "s",
                                     scale.text(deep.y), deep.x));
  }
  Plot plot({0, deep.x * 1.02}, {0, std::ranges::max(all, {}, &Point::y).y * scale.per_ms * 1.1});
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::vector<Point>& line = lines[i];
    for (Point& point : line) point.y *= scale.per_ms;
    plot.start_series(fmt::format("prompt length {}", run.generations[i].prompt_tokens));
    plot.draw(line.size() > 1 ? Plot::Mark::kLine : Plot::Mark::kPoints, line);
  }
  section.add(plot.figure(
      "How a step's time changes as the cache fills.",
      {"tokens in the cache", fmt::format("a step's median time in {}", scale.unit())}));
}

Table generation_table(const Run& run, const TimeScale& scale) {
  Table table{{{"prompt", "first token", "prefill", "decode", "step p50", "step p99", "cache"},
               {"tokens", scale.unit(), "tokens/s", "tokens/s", scale.unit(), scale.unit(), ""}},
              0,
              2};
  for (const Generation& one : run.generations) {
    table.rows.push_back({std::to_string(one.prompt_tokens), scale.number(one.first_token_ms),
                          rate_text(one.prefill_tokens_per_s), rate_text(one.decode_tokens_per_s),
                          scale.number(one.step_p50_ms), scale.number(one.step_p99_ms),
                          text_or(one.cache_bytes, bytes_text)});
    if (!one.first_token_low_ms) continue;
    const auto range = [](const auto& low, const auto& high) {
      return low ? rate_text(low) + "-" + rate_text(high) : "";
    };
    table.rows.push_back(
        {"95%", scale.number(one.first_token_low_ms) + "-" + scale.number(one.first_token_high_ms),
         range(one.prefill_tokens_per_s_low, one.prefill_tokens_per_s_high),
         range(one.decode_tokens_per_s_low, one.decode_tokens_per_s_high), "", "", ""});
  }
  return table;
}

std::string cache_text(const Run& run) {
  const std::string& mode = run.generations.front().cache_mode;
  std::string text = mode;
  if (mode == "shared") text += ": one buffer, written in place";
  if (mode == "growing") text += ": each step makes a longer one";
  if (mode == "fixed") text += ": the same size at any depth";
  for (const Generation& one : run.generations) {
    if (one.cache_check == CacheCheck::kFailed && !one.cache_parts_after_tokens)
      return text + ". The cache gives WRONG logits";
  }
  for (const Generation& one : run.generations) {
    if (one.cache_check == CacheCheck::kPassed || !one.cache_parts_after_tokens) continue;
    return fmt::format("{}. The cache agrees with whole passes only up to {} tokens", text,
                       *one.cache_parts_after_tokens);
  }
  if (std::ranges::count(run.generations, CacheCheck::kNotChecked, &Generation::cache_check) > 0)
    return text + ". The cache could not be checked";
  for (const Generation& one : run.generations) {
    if (one.cache_parts_after_tokens) {
      return fmt::format("{}. The cache was checked, and is right on each side of {} tokens", text,
                         *one.cache_parts_after_tokens);
    }
    if (one.cache_checked_tokens && !one.depths.empty() &&
        *one.cache_checked_tokens <= one.depths.back().depth) {
      return fmt::format("{}. The cache was checked up to {} tokens, and gives the right logits",
                         text, *one.cache_checked_tokens);
    }
  }
  return text + ". The cache was checked, and gives the right logits";
}

std::string with_interval(const std::optional<double>& ratio, const std::optional<double>& low,
                          const std::optional<double>& high) {
  if (!ratio) return "n/a";
  return ratio_text(*ratio) +
         (low && high ? fmt::format(" ({}-{})", ratio_text(*low), ratio_text(*high)) : "");
}

std::string quoted_start(std::string_view text) {
  return fmt::format("\"{}\"", shortened(printable(trim(text)), 3 * kTerminalColumns));
}

std::string parting_text(const GenerationRatio& ratio) {
  if (ratio.tokens_compared == 0) return "The tokens were not compared: the prompts differ";
  if (!ratio.tokens_part_at)
    return fmt::format("All {} tokens are the same", ratio.tokens_compared);
  return fmt::format("The tokens first differ at token {} of {}", *ratio.tokens_part_at + 1,
                     ratio.tokens_compared);
}

}  // namespace

std::string generation_clause(const Generation& generation) {
  std::string first =
      "the first token takes " + step_scale({&generation}).text(generation.first_token_ms);
  if (!generation.decode_tokens_per_s) return first;
  return fmt::format("{}, and {} more follow at {} tokens a second ({} cache)", first,
                     generation.new_tokens - 1, rate_text(generation.decode_tokens_per_s),
                     generation.cache_mode);
}

void add_generation(const Run& run, Medium medium, Section& section) {
  std::vector<const Generation*> all;
  all.reserve(run.generations.size());
  for (const Generation& one : run.generations) all.push_back(&one);
  const TimeScale scale = step_scale(all);
  const Generation& first = run.generations.at(0);
  section.add(generation_table(run, scale));
  section.field("cache", cache_text(run));
  if (first.context_tokens) {
    section.field("context", fmt::format("{} tokens at most ({})", *first.context_tokens,
                                         first.context_source.value_or("")));
  }
  add_depths(run, scale, medium, section);
  for (const Generation& one : run.generations) {
    if (!one.sustained_tokens_per_s) continue;
    section.field(
        "sustained",
        fmt::format("{} tokens a second at the end of the run, and {} at its start{}",
                    rate_text(one.sustained_tokens_per_s), rate_text(one.burst_tokens_per_s),
                    all.size() > 1 ? fmt::format(" (prompt of {})", one.prompt_tokens) : ""));
  }
  if (all.size() == 1) {
    section.field(
        "whole", fmt::format("a generation takes {} (p50){}", time_text(run.latency.p50_ms.value()),
                             if_any(first.loop_overhead ? std::optional(*first.loop_overhead * 100)
                                                        : std::nullopt,
                                    "; ort_runner's own loop adds {:.2f}%")));
  }
  add_calling_pattern(run, Medium::kTerminal, section);
  if (first.text) return section.field("text", quoted_start(*first.text));
  if (first.tokens.empty()) return;
  section.field("tokens",
                fmt::format("{}{}", fmt::join(first_of(first.tokens, kMostShownTokens), " "),
                            first.tokens.size() > kMostShownTokens ? " ..." : ""));
}

Section stages_section(const Run& run) {
  if (run.stages.size() < 2) return {};
  const TimeScale scale = latency_scale(run).fitted_to(run.latency.p50_ms.value_or(1) / 100);
  Table table{{{"", "share", "prompt", "steps", "weights", "tensors"},
               {"", "of time", scale.unit(), scale.unit(), "MiB", "MiB"}},
              1,
              2};
  for (const StageResult& stage : run.stages) {
    table.rows.push_back({stage.name, text_or(stage.time_share, percent_text),
                          scale.number(stage.prompt_ms), scale.number(stage.steps_ms),
                          mebibytes(stage.weights_bytes), mebibytes(stage.arena_peak_bytes)});
  }
  return {"stages (in one generation)", {std::move(table)}};
}

Section generation_of_cases_section(const NamedCases& cases) {
  std::vector<const Generation*> all;
  for (const NamedCase& one : cases) {
    for (const Generation& generation : one.run.generations) all.push_back(&generation);
  }
  if (all.empty()) return {};
  const TimeScale scale = step_scale(all);
  Table table{{{"", "prompt", "first token", "decode", "cache", "mode"},
               {"", "tokens", scale.unit(), "tokens/s", "", ""}},
              1,
              2};
  for (const auto& [name, one, run] : cases) {
    for (const Generation& row : run.generations) {
      table.rows.push_back({name, std::to_string(row.prompt_tokens),
                            scale.number(row.first_token_ms), rate_text(row.decode_tokens_per_s),
                            text_or(row.cache_bytes, bytes_text), row.cache_mode});
    }
  }
  Section section{"generation (the verdict is about a whole one)", {std::move(table)}};
  for (const auto& [name, one, run] : cases) {
    for (const GenerationRatio& ratio : one.generation_ratios) {
      section.field(
          name,
          fmt::format(
              "{}Time to the first token {}, and for a decoded one {}. {}.",
              one.generation_ratios.size() > 1 ? fmt::format("Prompt of {}: ", ratio.prompt_tokens)
                                               : "",
              with_interval(ratio.first_token, ratio.first_token_low, ratio.first_token_high),
              with_interval(ratio.decode, ratio.decode_low, ratio.decode_high),
              parting_text(ratio)));
    }
  }
  return section;
}

}  // namespace ort_runner
