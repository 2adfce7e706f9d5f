#include "experiment/search.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "experiment/prepare.hpp"
#include "experiment/process.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/search/nearest_sizes.hpp"
#include "inputs/sizes/shape_cycle.hpp"
#include "model/model_file.hpp"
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
  Trials(const Prepared& record, const Lab& lab) : record_(record), lab_(lab) {}

  std::optional<std::string> operator()(const InputPlan& plan) {
    check_budget();
    if (!worker_) start();
    ++count_;
    try {
      check_size(plan, available_memory());
    } catch (const Error& error) {
      return error.what();
    }
    try {
      worker_->make_inputs(plan.all_sets());
      return worker_->try_inputs();
    } catch (const Error& error) {
      worker_.reset();
      if (++crashes_ > kMostCrashes) throw GiveUp();
      return error.what();
    }
  }

  std::int64_t count() const { return count_; }
  double seconds() const { return lab_.seconds() - start_; }
  bool is_out_of_time() const { return seconds() > record_.measured.schedule.search_budget_s; }

  void check_budget() {
    if (is_out_of_time()) throw GiveUp();
    if (seconds() < 1) return;
    lab_.console.advance("searching for inputs",
                         seconds() / record_.measured.schedule.search_budget_s, seconds());
  }

 private:
  // On the CPU and with open sizes, since other providers compile the model for one set of sizes.
  void start() {
    Workload workload = workload_of(record_);
    workload.step.data_sets.clear();
    LoadRequest& request = workload.request;
    request = {request.model_path, request.format, record_.measured.session};
    request.settings.provider = "cpu";
    request.settings.provider_options.clear();
    request.settings.provider_library.reset();
    if (engine_named(workload.runtime.engine).fixes_every_axis)
      workload.runtime.engine = kEngines.front().name;
    const WorkerEvents events{.waiting = [this](std::string_view, double) { check_budget(); }};
    try {
      Process process(lab_, {.load_timeout_s = 0}, events);
      process.load(workload);
      worker_ = std::move(process.worker);
    } catch (const Error&) {
      throw GiveUp();
    }
  }

  const Prepared& record_;
  const Lab& lab_;
  double start_ = lab_.seconds();
  std::unique_ptr<Worker> worker_;
  std::int64_t count_ = 0;
  int crashes_ = 0;
};

std::string blame_text(const Planner& planner, const InputPlan& plan,
                       std::optional<std::size_t> node) {
  const auto names = node ? inputs_feeding(planner.graph(), *node) : std::vector<std::string>();
  std::vector<std::string> described;
  for (const PlannedInput& input : plan.inputs) {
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
  Search(Prepared& record, Planner& planner, const Lab& lab)
      : record_(record),
        planner_(planner),
        lab_(lab),
        trials_(record, lab),
        searcher_(planner, std::ref(trials_)) {
    planner.fitter().on_pass = [this] { trials_.check_budget(); };
  }

  bool run(const Error& error) {
    try {
      complaint_ = trials_(record_.plan);
      const std::string& provider = record_.measured.session.provider;
      if (!complaint_ && provider != "cpu" && error.cause() == Cause::kInputsRejected) {
        throw run_failed(
            "{}\nThe CPU runs the same inputs, so {} is at fault. Try other --provider-option "
            "values, or another --provider.",
            error.brief(), provider);
      }
      if (!complaint_) return false;
      lab_.console.message(
          "note", fmt::format("the model rejects the planned inputs; searching for up to {} s",
                              record_.measured.schedule.search_budget_s));
      look();
    } catch (const GiveUp&) {
      if (!complaint_) return false;
    }
    lab_.console.clear();
    record_.search = {trials_.count(), trials_.seconds() * 1000, found_.has_value(),
                      std::string(trim(split(error.what(), '\n').front()))};
    if (!found_) throw run_failed("{}", failure_text(error.what()));
    record_.plan = planner_.plan(*found_);
    record_.fixed_dims = dims_to_fix(record_);
    return true;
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
                                   blame_text(planner_, record_.plan, node)};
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

  Prepared& record_;
  Planner& planner_;
  const Lab& lab_;
  Trials trials_;
  InputSearcher searcher_;
  std::optional<std::string> complaint_;
  std::optional<Conflict> conflict_;
  std::optional<Candidate> found_;
  std::vector<std::string> advice_;
};

bool search_one_shape(Prepared& record, const Error& error, const Lab& lab) {
  const InputSettings& settings = record.measured.inputs;
  const bool has_choices = settings.archives.empty() && !record.plan.inputs.empty();
  if (!has_choices || record.measured.schedule.search_budget_s == 0) return false;
  const Graph graph = read_graph(record.model.file.path);
  std::vector<Warning> already_given;
  Planner planner(graph, start_inputs(record.model.inputs, settings, already_given), settings,
                  record.plan.stated);
  return Search(record, planner, lab).run(error);
}

}  // namespace

bool search_inputs(Prepared& record, std::size_t set, const Error& error, const Lab& lab) {
  if (record.plan.cycle.empty()) return search_one_shape(record, error, lab);
  Prepared one{.measured = record.measured, .model = record.model};
  one.measured.inputs = settings_at(one.measured.inputs, record.plan.cycle.at(set));
  one.plan = plan_for(one.model, one.measured.inputs, record.plan.stated, one.warnings);
  if (!search_one_shape(one, error, lab)) return false;
  set_cycled_shape(record.plan, set, std::move(one.plan));
  record.search = one.search;
  record.fixed_dims = dims_to_fix(record);
  return true;
}

}  // namespace ort_runner
