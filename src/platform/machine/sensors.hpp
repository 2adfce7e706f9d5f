#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/conditions.hpp"

// Temperature and battery. `root` stands for "/", so that a recorded tree can be read. Only Linux
// has those files, so no temperature is found elsewhere.
namespace ort_runner {

struct Temperature {
  std::string sensor;
  double celsius = 0;
};

struct Thermometer {
  std::string name;
  std::filesystem::path file;
};

// The processor's, or all that can be read if no name suggests the processor.
std::vector<Thermometer> find_thermometers(const std::filesystem::path& root);
std::optional<Temperature> hottest_of(const std::vector<Thermometer>& thermometers);

// In each system's own way, which on Linux is the second function.
std::optional<Battery> read_battery(const std::filesystem::path& root);
std::optional<Battery> read_power_supplies(const std::filesystem::path& root);

// Android keeps those files from the shell user, who may ask its services instead. That starts a
// program, so it must stay away from timed work.
std::optional<Temperature> ask_android_for_temperature();
std::optional<Battery> ask_android_for_battery();

std::optional<Temperature> parse_thermal_service(std::string_view dump);
std::optional<Battery> parse_battery_service(std::string_view dump);

// From what `pmset -g batt` prints on macOS.
std::optional<Battery> parse_pmset(std::string_view text);

}  // namespace ort_runner
