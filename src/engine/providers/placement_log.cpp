#include "engine/providers/placement_log.hpp"

#include "core/text.hpp"
#include "platform/process.hpp"
#include "spec/providers.hpp"

namespace ort_runner {

void PlacementLog::read(std::string_view message) {
  if (message == "Node placements") {
    *this = {};
  } else if (nodes_to_come_ > 0 && message.starts_with("  ")) {
    --nodes_to_come_;
    const std::string op_type(trim(message.substr(0, message.find(" ("))));
    Placement& current = placement_.back();
    // Copies to and from a device are the runtime's addition, not work that the provider took.
    if (op_type == "MemcpyFromHost" || op_type == "MemcpyToHost") {
      --current.nodes;
    } else {
      ++current.operators[op_type];
    }
  } else if (const bool is_list = message.starts_with(" Node(s) placed on [");
             is_list || message.starts_with(" All nodes placed on [")) {
    const std::string_view name = split(split(message, '[')[1], ']').front();
    const auto nodes =
        static_cast<std::int64_t>(leading_number(split(message, ':').back()).value_or(0));
    placement_.push_back({flag_name_of_provider(name), nodes});
    nodes_to_come_ = is_list ? nodes : 0;
  }
}

RuntimeLog::RuntimeLog(const std::optional<std::string>& least_shown)
    : level_(static_cast<int>(std::ranges::find(kLogSeverities, least_shown.value_or("warning")) -
                              kLogSeverities.begin())) {}

bool RuntimeLog::add(int level, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  placement_.read(message);
  if (level < level_) return false;
  write_to(Stream::kErr, fmt::format("[{}] {}\n", kLogSeverities.at(level), trim(message)));
  return true;
}

std::vector<Placement> RuntimeLog::take_placement() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(placement_, {}).placement();
}

bool records_placement(const LoadRequest& request) {
  return !request.logs_placement && provider_named(request.settings.provider).compiles;
}

std::vector<Placement> placement_of(const std::vector<AssignedPart>& parts) {
  std::vector<Placement> placement;
  for (const auto& [runtime_name, operators] : parts) {
    const std::string provider = flag_name_of_provider(runtime_name);
    auto own = std::ranges::find(placement, provider, &Placement::provider);
    if (own == placement.end()) own = placement.insert(own, {provider});
    ++own->nodes;
    for (const std::string& op_type : operators) ++own->operators[op_type];
  }
  if (placement.size() == 1) placement.front().operators.clear();
  return placement;
}

}  // namespace ort_runner
