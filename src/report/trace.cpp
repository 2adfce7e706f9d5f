#include "report/trace.hpp"

#include <fstream>

#include "core/error.hpp"
#include "core/json.hpp"
#include "system/file.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kBeforeName = R"("name" :")";
constexpr std::string_view kAfterName = R"(","args" : {)";

bool is_json(const std::string& path) {
  return Json::accept(std::ifstream(path, std::ios::binary));
}

}  // namespace

std::string escape_event_name(std::string_view event) {
  const std::size_t marker = event.find(kBeforeName);
  const std::size_t end = event.rfind(kAfterName);
  const std::size_t start = marker + kBeforeName.size();
  if (marker == std::string_view::npos || end == std::string_view::npos || end < start) {
    return std::string(event);
  }
  const std::string quoted =
      Json(event.substr(start, end - start)).dump(-1, ' ', false, Json::error_handler_t::replace);
  return fmt::format("{}{}{}", event.substr(0, start - 1), quoted, event.substr(end + 1));
}

void repair_trace(const std::string& path) {
  if (is_json(path)) return;
  const std::string repaired = path + ".tmp";
  {
    std::ifstream in(path, std::ios::binary);
    std::ofstream out(repaired, std::ios::binary);
    std::string event;
    for (std::string line; std::getline(in, line);) {
      event += line + '\n';
      const bool name_goes_on = event.find(kBeforeName) != std::string::npos &&
                                event.find(kAfterName) == std::string::npos;
      if (!name_goes_on) out << escape_event_name(std::exchange(event, {}));
    }
  }
  if (!is_json(repaired)) {
    // Half a trace is of no use, and the report may need its space.
    std::filesystem::remove(path);
    std::filesystem::remove(repaired);
    throw run_failed(
        "the runtime did not write a whole trace to '{}'. Check that the disk has room.", path);
  }
  std::filesystem::rename(repaired, path);
}

}  // namespace ort_runner
