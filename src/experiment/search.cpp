#include <fmt/ranges.h>

#include "core/text.hpp"
#include "experiment/prepare.hpp"
#include "experiment/process.hpp"
#include "experiment/side_passes.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/search/nearest_sizes.hpp"
#include "inputs/sizes/shape_cycle.hpp"
#include "platform/machine/device.hpp"
#include "rules/uses.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostTrials = 600;
constexpr int kMostCrashes = 8;

struct GiveUp {};

// Runs plans in a worker that keeps the model loaded, and replaces it when it dies.
class Trials {
 public:
  Trials(const Plan& plan, const Lab& lab) : plan_(plan), lab_(lab) {}

  std::optional<std::string> operator()(const InputPlan& inputs) {
    check_budget();
    if (!worker_) start();
    ++count_;
    try {
      check_size(inputs, available_memory());
    } catch (const Error& error) {
      return error.what();
    }
    try {
      worker_->make_inputs(inputs.all_sets());
      return worker_->try_inputs();
    } catch (const Error& error) {
      worker_.reset();
      if (++crashes_ > kMostCrashes) throw GiveUp();
      return error.what();
    }
  }

  std::int64_t count() const { return count_; }
  double seconds() const { return lab_.seconds() - start_; }
  bool is_out_of_time() const { return seconds() > plan_.schedule().search_budget_s; }

  void check_budget() {
    if (is_out_of_time()) throw GiveUp();
    if (seconds() < 1) return;
    lab_.console.advance("searching for inputs", seconds() / plan_.schedule().search_budget_s,
                         seconds());
  }

 private:
  // On the CPU and with open sizes, since other providers compile the model for one set of sizes.
  void start() {
    Workload workload = workload_of(plan_);
    LoadRequest& request = workload.models.back();
    request = {request.model_path, request.format, plan_.measured.session};
    request.settings.provider = "cpu";
    request.settings.provider_options.clear();
    request.settings.provider_library.reset();
    RuntimeSettings runtime = plan_.measured.runtime;
    if (plan_.engine().fixes_every_axis) runtime.engine = kEngines.front().name;
    const WorkerEvents events{.waiting = [this](std::string_view, double) { check_budget(); }};
    try {
      Process process(lab_, {.load_timeout_s = 0}, events);
      process.load(runtime, workload, {});
      worker_ = std::move(process.worker);
    } catch (const Error&) {
      throw GiveUp();
    }
  }

  const Plan& plan_;
  const Lab& lab_;
  double start_ = lab_.seconds();
  std::unique_ptr<Worker> worker_;
  std::int64_t count_ = 0;
  int crashes_ = 0;
};

std::string blame_text(const Planner& planner, const InputPlan& inputs,
                       std::optional<std::size_t> node) {
  const auto names = node ? inputs_feeding(planner.graph(), *node) : std::vector<std::string>();
  std::vector<std::string> described;
  for (const PlannedInput& input : inputs.inputs) {
    if (node && std::ranges::count(names, input.recipe.name) == 0) continue;
    described.push_back(fmt::format("'{}' {} ({})", input.recipe.name,
                                    shape_text(input.recipe.shape), input.reason));
  }
  if (described.empty()) return "No input feeds the node that failed.";
  if (!node) return fmt::format("The inputs were {}.", list_text(described));
  return fmt::format("{} rejected what it gets from {}.", node_text(planner.graph().nodes[*node]),
                     list_text(described));
}

class Search {
 public:
  Search(const Plan& plan, Planner& planner, const Lab& lab)
      : plan_(plan),
        planner_(planner),
        lab_(lab),
        trials_(plan, lab),
        searcher_(planner, std::ref(trials_)) {
    planner.fitter().on_pass = [this] { trials_.check_budget(); };
  }

  std::optional<InputPlan> run(const Error& error, std::optional<InputSearch>& account) {
    try {
      complaint_ = trials_(plan_.inputs);
      const std::string& provider = plan_.measured.session.provider;
      if (!complaint_ && provider != "cpu" && error.cause() == Cause::kInputsRejected) {
        throw run_failed(
            "{}\nThe CPU runs the same inputs, and {} does not. Try other --provider-option "
            "values, or another --provider.",
            error.brief(), provider);
      }
      if (!complaint_) return std::nullopt;
      lab_.console.message(
          "note", fmt::format("the model rejects the planned inputs; searching for up to {} s",
                              plan_.schedule().search_budget_s));
      look();
    } catch (const GiveUp&) {
      if (!complaint_) return std::nullopt;
    }
    lab_.console.clear();
    account = {trials_.count(), trials_.seconds() * 1000, found_.has_value(),
               std::string(trim(split(error.what(), '\n').front()))};
    if (!found_) throw run_failed("{}", failure_text(error.what()));
    return planner_.plan(*found_);
  }

 private:
  void look() {
    Candidate start{planner_.flag_sizes()};
    conflict_ = planner_.fitter().fit(start.sizes);
    // Where the graph blames a size that the user gave, no other change can help.
    if (conflict_) find_nearest_sizes(planner_, searcher_, std::ref(trials_), advice_);
    if (!advice_.empty()) return;
    // Small sizes make quick trials, so the planned ones come back only once something runs.
    const bool was_planned = planner_.fitted_sizes().changes_from(start.sizes).empty();
    found_ = !was_planned && searcher_.works(start)
                 ? start
                 : searcher_.search(start, *complaint_, kMostTrials);
    if (found_) found_ = searcher_.regrown(*found_);
    if (!found_ && !conflict_) find_nearest_sizes(planner_, searcher_, std::ref(trials_), advice_);
  }

  std::string failure_text(const std::string& error) {
    std::erase(advice_, "");
    const Graph& graph = planner_.graph();
    auto node = node_in(*complaint_, graph);
    if (!node && conflict_) node = conflict_->place.first;
    std::vector<std::string> lines{error.substr(0, error.rfind('\n')),
                                   blame_text(planner_, plan_.inputs, node)};
    if (conflict_) lines.push_back(conflict_text(graph, *conflict_) + ".");
    lines.insert(lines.end(), advice_.begin(), advice_.end());
    if (!advice_.empty()) return fmt::format("{}", fmt::join(lines, "\n"));
    if (const std::string tried = searcher_.tried_text(); !tried.empty()) {
      lines.push_back(fmt::format(
          "Tried in {} and {:.1f} s{}: {}.",
          count_text(static_cast<std::uint64_t>(trials_.count()), "run"), trials_.seconds(),
          trials_.is_out_of_time() ? ", the whole --search-budget" : "", tried));
    }
    lines.emplace_back(
        "Set sizes with --dim or --shape and values with --value or --range, or give real data "
        "with --input or --inputs.");
    return fmt::format("{}", fmt::join(lines, "\n"));
  }

  const Plan& plan_;
  Planner& planner_;
  const Lab& lab_;
  Trials trials_;
  InputSearcher searcher_;
  std::optional<std::string> complaint_;
  std::optional<Conflict> conflict_;
  std::optional<Candidate> found_;
  std::vector<std::string> advice_;
};

// A trial would only meet the same again.
bool is_too_much(const Error& error) {
  return error.cause() == Cause::kOutOfMemory || error.cause() == Cause::kTimeout;
}

std::optional<InputPlan> without_typical_sizes(Plan plan, const Error& error,
                                               std::optional<InputSearch>& account) {
  InputSettings& settings = plan.measured.inputs;
  if (settings.sizes != Sizes::kTypical) return std::nullopt;
  settings.sizes = Sizes::kSmallest;
  InputPlan smallest = plan_for(plan.model(), settings, plan.inputs.stated, plan.warnings);
  if (smallest.recipes() == plan.inputs.recipes()) return std::nullopt;
  account = {0, 0, true, error.brief()};
  return smallest;
}

}  // namespace

bool search_inputs(Record& record, std::size_t set, const Error& error, const Lab& lab) {
  Plan one = *record.plan;  // of the shape that failed
  InputSettings& settings = one.measured.inputs;
  const bool has_choices = settings.archives.empty() && !one.inputs.inputs.empty();
  if (!has_choices || one.schedule().search_budget_s == 0) return false;
  const bool is_cycle = !one.inputs.cycle.empty();
  if (is_cycle) {
    settings = settings_at(settings, one.inputs.cycle.at(set));
    one.inputs = plan_for(one.model(), settings, one.inputs.stated, one.warnings);
  }
  const auto search = [&] {
    Planner planner(*one.model().graph, start_inputs(one.model().inputs, settings, one.warnings),
                    settings, one.inputs.stated, available_memory());
    return Search(one, planner, lab).run(error, record.search);
  };
  std::optional<InputPlan> found =
      is_too_much(error) ? without_typical_sizes(one, error, record.search) : search();
  if (!found) return false;
  record.replan([&](Plan& plan) {
    if (is_cycle) return set_cycled_shape(plan.inputs, set, std::move(*found));
    plan.inputs = std::move(*found);
  });
  return true;
}

}  // namespace ort_runner
