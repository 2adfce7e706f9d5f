#include "platform/machine/sensors.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/text.hpp"
#include "platform/child_process.hpp"
#include "platform/file.hpp"
#include "platform/machine/proc_text.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

constexpr double kServiceTimeoutSeconds = 2;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> entries(fs::directory_iterator(folder, unreadable), {});
  std::ranges::sort(entries);
  return entries;
}

// Sensors that are not fitted read 0 or far below, and some files hold a limit instead.
bool is_plausible(double celsius) { return celsius > 0 && celsius < 150; }

std::optional<double> celsius_in(const fs::path& file) {
  const double celsius = static_cast<double>(leading_number(read_word(file)).value_or(0)) / 1000;
  return is_plausible(celsius) ? std::optional(celsius) : std::nullopt;
}

// Snapdragons list their trip points as zones, which always read 95 or 105 degrees.
bool names_threshold(std::string_view sensor) {
  const std::string name = lower_case(sensor);
  return contains(name, "limit") || contains(name, "trip");
}

bool names_processor(std::string_view sensor) {
  const std::string name = lower_case(sensor);
  constexpr std::array kMarks{"cpu", "soc-", "soc_", "pkg", "coretemp", "k10temp", "big", "little"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return contains(name, mark); });
}

void keep_hotter(std::optional<Temperature>& hottest, std::string_view sensor, double celsius) {
  if (!hottest || celsius > hottest->celsius) hottest = Temperature{std::string(sensor), celsius};
}

}  // namespace

std::vector<Thermometer> find_thermometers(const fs::path& root) {
  std::vector<Thermometer> of_processor;
  std::vector<Thermometer> others;
  for (const fs::path& zone : entries_of(root / "sys/class/thermal")) {
    const std::string name = read_word(zone / "type");
    (names_processor(name) ? of_processor : others).push_back({name, zone / "temp"});
  }
  // AMD's processors have no zone. The rest of this class is disks and fans, which are slow to ask.
  for (const fs::path& chip : entries_of(root / "sys/class/hwmon")) {
    const std::string name = read_word(chip / "name");
    if (names_processor(name)) of_processor.push_back({name, chip / "temp1_input"});
  }
  const auto is_dead = [](const Thermometer& one) {
    return names_threshold(one.name) || !celsius_in(one.file);
  };
  std::erase_if(of_processor, is_dead);
  if (!of_processor.empty()) return of_processor;
  std::erase_if(others, is_dead);
  return others;
}

std::optional<Temperature> hottest_of(const std::vector<Thermometer>& thermometers) {
  std::optional<Temperature> hottest;
  for (const auto& [name, file] : thermometers) {
    if (const auto celsius = celsius_in(file)) keep_hotter(hottest, name, *celsius);
  }
  return hottest;
}

std::optional<Battery> read_power_supplies(const fs::path& root) {
  for (const fs::path& supply : entries_of(root / "sys/class/power_supply")) {
    // A mouse or a pen has the scope "Device".
    if (read_word(supply / "type") != "Battery" || read_word(supply / "scope") == "Device") {
      continue;
    }
    const std::string status = lower_case(read_word(supply / "status"));
    if (const auto percent = leading_number(read_word(supply / "capacity"))) {
      return Battery{*percent, status.empty() ? "unknown" : status};
    }
  }
  return std::nullopt;
}

std::optional<Temperature> ask_android_for_temperature() {
  return parse_thermal_service(output_of({"dumpsys", "thermalservice"}, kServiceTimeoutSeconds));
}

std::optional<Battery> ask_android_for_battery() {
  return parse_battery_service(output_of({"dumpsys", "battery"}, kServiceTimeoutSeconds));
}

std::optional<Temperature> parse_thermal_service(std::string_view dump) {
  // The list before this one is a cache, which can be hours old.
  const std::size_t start = dump.find("Current temperatures from HAL:");
  if (start == std::string_view::npos) return std::nullopt;
  std::optional<Temperature> hottest;
  for (const std::string_view line : split(dump.substr(start), '\n')) {
    const auto value_of = [&](std::string_view key) {
      const std::size_t at = line.find(key);
      return std::string(
          at == std::string_view::npos ? "" : split(line.substr(at + key.size()), ',').front());
    };
    const double celsius = std::strtod(value_of("Temperature{mValue=").c_str(), nullptr);
    const std::string name = value_of("mName=");
    const bool is_cpu = value_of("mType=") == "0" || names_processor(name);
    if (is_cpu && !names_threshold(name) && is_plausible(celsius))
      keep_hotter(hottest, name, celsius);
  }
  return hottest;
}

std::optional<Battery> parse_battery_service(std::string_view dump) {
  static constexpr std::array kStatuses{"unknown",     "unknown",      "charging",
                                        "discharging", "not charging", "full"};
  const auto number = [&](std::string_view key) {
    return leading_number(find_field(dump, key).value_or(""));
  };
  const auto level = number("level");
  if (!level || find_field(dump, "present") == "false") return std::nullopt;
  const std::uint64_t status = number("status").value_or(0);
  return Battery{*level * 100 / std::max<std::uint64_t>(number("scale").value_or(100), 1),
                 kStatuses.at(status < kStatuses.size() ? status : 0)};
}

std::optional<Battery> parse_pmset(std::string_view text) {
  // " -InternalBattery-0 (id=123)<tab>85%; discharging; 4:10 remaining present: true"
  const std::size_t start = text.find('\t', text.find("InternalBattery"));
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view line = split(text.substr(start + 1), '\n').front();
  const auto percent = leading_number(line);
  if (!percent) return std::nullopt;
  constexpr auto kStatuses =
      std::to_array<std::pair<const char*, const char*>>({{"; discharging", "discharging"},
                                                          {"; not charging", "not charging"},
                                                          {"; charging", "charging"},
                                                          {"; finishing charge", "charging"},
                                                          {"; charged", "full"}});
  for (const auto& [sign, status] : kStatuses) {
    if (contains(line, sign)) return Battery{*percent, status};
  }
  return Battery{*percent, "unknown"};
}

}  // namespace ort_runner
