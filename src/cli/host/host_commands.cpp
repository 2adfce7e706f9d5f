#include "cli/case_list.hpp"
#include "cli/host/host.hpp"
#include "cli/optimize/ready_to_optimize.hpp"
#include "cli/preparing/preparing.hpp"
#include "cli/publish.hpp"
#include "cli/suite/suite_file.hpp"
#include "render/suite/suite_sections.hpp"
#include "render/units.hpp"
#include "result/json/result_json.hpp"

namespace ort_runner {
namespace {

// Raise it, here and in needs.py, when a line of the plan changes its meaning.
constexpr const char* kPlanVersion = "1";

// Errors are left to the run: until the plan is settled, the files here may be missing or old.
void plan_readiness(const std::function<void()>& make_ready) {
  try {
    make_ready();
  } catch (const NotAnswered&) {
    return;
  } catch (const Error&) {
    return;
  }
}

// Finishing a case is what tells the host its needs, and a plain run's is finished already.
void finish_cases(const Options& options) {
  if ((options.command & (kScheduled | kAccuracy)) == 0) return;
  std::vector<LabelledCase> cases{{.measured = options.measured}};
  if (options.command == kCompare || options.command == kAccuracy) {
    cases = list_cases(options);
  } else if (options.command != kRun) {
    cases.front().measured = finished_case(options);
  }
  plan_readiness([&] {
    if (options.command == kOptimize) {
      ready_to_optimize(cases.front().measured, options);
    } else {
      made_ready(cases, options);
    }
  });
}

void plan_benchmarks(const Options& options, Host& host) {
  if (options.suite.files.size() != 1) return;  // The run will say so.
  for (const PlannedBenchmark& planned : plan_suite(options.suite.files[0], options).benchmarks) {
    host.tell({"benchmark", planned.name});
    try {
      finish_cases(planned.options_to_run(&host));
    } catch (const Error& error) {
      host.tell({"fails", printable(one_line(error.what()))});
    }
  }
}

}  // namespace

void plan_for_host(const Words& command_line, Host& host) {
  host.tell({"plan", kPlanVersion});
  const Options options = parse_options(command_line, {.host = &host});
  const bool only_informs = std::ranges::any_of(settings_of(options.command), [&](const auto& row) {
    return row.is_untimed && options.given_flags.contains(row.flag);
  });
  const bool measures = !only_informs && options.command != kShow && options.command != kHistory;
  if (measures && !options.measured.allow_emulation) host.tell({"timed"});
  if (options.format == Format::kJson) host.tell({"format", "json"});
  if (options.format != Format::kJson && options.format != Format::kHuman)
    host.tell({"format", "other"});
  if (options.command == kHistory) host.tell({"history"});
  if (only_informs) {
    host.need(options.measured);
    if (options.list_io) finish_cases(options);
  } else if (options.command == kSuite) {
    plan_benchmarks(options, host);
  } else {
    finish_cases(options);
  }
}

void print_table_of_devices(const Words& words) {
  std::vector<DeviceReport> devices;
  for (std::size_t i = 0; i + 3 < words.size(); i += 4) {
    devices.push_back({words[i], words[i + 1], words[i + 2]});
    if (!words[i + 3].empty()) devices.back().result = read_report(words[i + 3]).result;
  }
  print(table_of_devices(devices));
}

}  // namespace ort_runner
