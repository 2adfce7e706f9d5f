#include "spec/hub_name.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kHubScheme = "hf://";

}  // namespace

std::string HubName::without_revision() const {
  return fmt::format("{}{}{}{}", kHubScheme, repository, path.empty() ? "" : "/", path);
}

bool is_hub_name(std::string_view model) { return model.starts_with(kHubScheme); }

HubName parse_hub_name(std::string_view model) {
  auto parts = split(model.substr(kHubScheme.size()), '/');
  std::erase(parts, "");
  if (parts.size() < 2 || parts[1].starts_with('@') || parts[1].ends_with('@') ||
      std::ranges::count(parts, "..") > 0) {
    throw bad_input("'{}' names no model of the hub. Write hf://OWNER/NAME[@REVISION][/PATH].",
                    model);
  }
  const std::size_t sign = parts[1].find('@');
  HubName name{fmt::format("{}/{}", parts[0], parts[1].substr(0, sign))};
  std::span rest = std::span(parts).subspan(2);
  if (sign != std::string_view::npos) {
    std::string& revision = name.revision.emplace(parts[1].substr(sign + 1));
    // As in the hub's own addresses: refs/pr/1 is one revision, and any other slash is %2F.
    if (revision == "refs" && rest.size() >= 2) {
      revision += fmt::format("/{}/{}", rest[0], rest[1]);
      rest = rest.subspan(2);
    }
    for (std::size_t at = 0; (at = revision.find("%2F")) != std::string::npos;)
      revision.replace(at, 3, "/");
  }
  name.path = fmt::to_string(fmt::join(rest, "/"));
  return name;
}

}  // namespace ort_runner
