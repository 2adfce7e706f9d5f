#include "report/config_json.hpp"

#include <cstdlib>

#include "spec/settings_json.hpp"

namespace ort_runner {
namespace {

// The variables that replace the runtime's default thread counts.
KeyValues runtime_environment() {
  KeyValues found;
  for (const char* name : {"ORT_INTRA_OP_NUM_THREADS", "ORT_INTER_OP_NUM_THREADS"}) {
    if (const char* value = std::getenv(name)) found[name] = value;
  }
  return found;
}

}  // namespace

Json config_json(const Record& record) {
  const auto& load = record.load;
  Json json = record.measured;
  json["effective"] = {{"dims", record.plan.axis_sizes},
                       {"fixed_dims", record.fixed_dims},
                       {"provider_options", load ? Json(load->provider.options) : Json()},
                       {"provider_library", load ? load->provider.plugin : std::nullopt},
                       {"session_threads", load ? load->session_threads : std::nullopt},
                       {"environment", runtime_environment()}};
  return json;
}

}  // namespace ort_runner
