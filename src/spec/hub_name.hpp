#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ort_runner {

// hf://OWNER/NAME[@REVISION][/PATH]
struct HubName {
  std::string repository;
  std::optional<std::string> revision;
  std::string path;

  // The same for every commit.
  std::string without_revision() const;
};

bool is_hub_name(std::string_view model);
HubName parse_hub_name(std::string_view model);

}  // namespace ort_runner
