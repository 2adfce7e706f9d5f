#include "platform/machine/proc_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace ort_runner {
namespace {

struct Mapping {
  bool is_model_file = false;
  bool is_anonymous = false;
  std::uint64_t size = 0;
  std::uint64_t rss = 0;
  std::uint64_t pss = 0;
  std::uint64_t private_dirty = 0;
  std::uint64_t anonymous = 0;
  std::uint64_t swap = 0;
};

// The first line of a mapping: address, permissions, offset, device, inode, then maybe a path.
Mapping parse_mapping_header(std::string_view line, const std::vector<std::string>& model_files) {
  for (int column = 0; column < 5; ++column) {
    line.remove_prefix(std::min(line.find(' '), line.size()));
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  }
  const auto is_listed = [&](const std::string& file) {
    return line == fmt::format("{}", fmt::join(split(file, '\n'), "\\012"));
  };
  return {.is_model_file = std::ranges::any_of(model_files, is_listed),
          .is_anonymous = !line.starts_with('/')};
}

void add_mapping(const Mapping& mapping, MemoryUsage& usage) {
  usage.swapped += mapping.swap;
  if (mapping.is_anonymous) {
    usage.anonymous_pss += mapping.pss;
    usage.anonymous_rss += mapping.rss;
    usage.anonymous_private_dirty += mapping.private_dirty;
    return;
  }
  // Of a file, only the pages that this process copied on write are its own. The kernel also
  // calls pages "private dirty" that merely wait to be written to disk, as after a download.
  usage.anonymous_pss += mapping.anonymous;
  usage.anonymous_rss += mapping.anonymous;
  usage.anonymous_private_dirty += mapping.anonymous;
  const auto file_part = [&](std::uint64_t all) { return all - std::min(all, mapping.anonymous); };
  if (mapping.is_model_file) {
    usage.model_file_pss += file_part(mapping.pss);
    usage.model_file_rss += file_part(mapping.rss);
    usage.model_file_mapped += mapping.size;
  } else {
    usage.other_file_rss += file_part(mapping.rss);
  }
}

std::vector<std::string> find_fields(std::string_view text, std::string_view key, char separator) {
  std::vector<std::string> values;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t at = line.find(separator);
    if (at != std::string_view::npos && trim(line.substr(0, at)) == key) {
      values.emplace_back(trim(line.substr(at + 1)));
    }
  }
  return values;
}

}  // namespace

std::optional<std::string> find_field(std::string_view text, std::string_view key, char separator) {
  const auto values = find_fields(text, key, separator);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::optional<std::uint64_t> find_kilobytes(std::string_view text, std::string_view key) {
  const auto number = leading_number(find_field(text, key).value_or(""));
  return number ? std::optional(*number * 1024) : std::nullopt;
}

MemoryUsage parse_smaps(std::string_view smaps, const std::vector<std::string>& model_files) {
  static const std::map<std::string_view, std::uint64_t Mapping::*> kFields{
      {"Size:", &Mapping::size},
      {"Rss:", &Mapping::rss},
      {"Pss:", &Mapping::pss},
      {"Private_Dirty:", &Mapping::private_dirty},
      {"Anonymous:", &Mapping::anonymous},
      {"Swap:", &Mapping::swap}};
  MemoryUsage usage;
  Mapping mapping;
  for (const std::string_view line : split(smaps, '\n')) {
    const std::string_view word = line.substr(0, line.find(' '));
    if (!word.ends_with(':')) {
      add_mapping(mapping, usage);
      mapping = parse_mapping_header(line, model_files);
    } else if (const auto field = kFields.find(word); field != kFields.end()) {
      mapping.*field->second = leading_number(line.substr(word.size())).value_or(0) * 1024;
    }
  }
  add_mapping(mapping, usage);
  return usage;
}

std::optional<std::string> parse_cpu_name(std::string_view cpuinfo) {
  for (const char* key : {"model name", "Hardware"}) {
    if (auto name = find_field(cpuinfo, key)) return name;
  }
  // 64-bit ARM kernels give only part numbers.
  std::map<std::string, int> cores;
  for (const std::string& part : find_fields(cpuinfo, "CPU part", ':')) ++cores[part];
  std::vector<std::string> kinds;
  kinds.reserve(cores.size());
  for (const auto& [part, count] : cores) {
    kinds.push_back(fmt::format("{} x ARM part {}", count, part));
  }
  return kinds.empty() ? std::nullopt : std::optional(list_text(kinds));
}

}  // namespace ort_runner
