#include "platform/shared_library.hpp"

#include <fmt/format.h>

#include <array>

#include "core/bytes.hpp"
#include "platform/system.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kHeaderBytes = 1024;

struct Processor {
  const char* name;
  std::array<std::uint32_t, 3> codes;  // by BinaryFormat
};

constexpr auto kProcessors = std::to_array<Processor>({{"x86-64", {62, 0x8664, 0x1000007}},
                                                       {"32-bit x86", {3, 0x14C, 7}},
                                                       {"aarch64", {183, 0xAA64, 0x100000C}},
                                                       {"32-bit ARM", {40, 0x1C4, 12}}});

BinaryKind built_for(BinaryFormat format, std::uint32_t code) {
  constexpr std::array kFormats{"ELF", "PE", "Mach-O"};
  const auto column = static_cast<std::size_t>(format);
  for (const Processor& processor : kProcessors) {
    if (processor.codes.at(column) == code) return {format, processor.name};
  }
  return {format, fmt::format("{} machine {}", kFormats.at(column), code)};
}

std::optional<std::string> read_header(const std::filesystem::path& path) {
  const Descriptor file = os::open_to_read(path);
  return file ? os::first_bytes(file, kHeaderBytes) : std::nullopt;
}

}  // namespace

std::optional<BinaryKind> binary_kind(std::string_view header) try {
  constexpr std::size_t kElfMachine = 18;
  constexpr std::size_t kPeOffset = 60;
  if (header.starts_with("\177ELF"))
    return built_for(BinaryFormat::kElf, read_at<std::uint16_t>(header, kElfMachine));
  if (header.starts_with("\xCF\xFA\xED\xFE"))
    return built_for(BinaryFormat::kMachO, read_at<std::uint32_t>(header, 4));
  if (header.starts_with("\xCA\xFE\xBA\xBE")) return BinaryKind{BinaryFormat::kMachO};
  if (!header.starts_with("MZ")) return std::nullopt;
  const std::uint64_t start = read_at<std::uint32_t>(header, kPeOffset);
  if (slice(header, start, 2) != "PE") return std::nullopt;
  return built_for(BinaryFormat::kPe, read_at<std::uint16_t>(header, start + 4));
} catch (const Malformed&) {
  return std::nullopt;
}

std::optional<std::string> file_architecture(const std::string& path) {
  const auto kind = binary_kind(read_header(path).value_or(""));
  return kind ? kind->architecture : std::nullopt;
}

std::optional<std::string> library_problem(const std::string& path) {
  const auto header = read_header(path);
  if (!header) {
    const std::error_code error = os::last_error();
    if (error == std::errc::no_such_file_or_directory) return "does not exist";
    return fmt::format("cannot be read ({})", error.message());
  }
  const auto its = binary_kind(*header);
  const auto ours = binary_kind(read_header(own_executable()).value_or(""));
  if (!its || (ours && its->format != ours->format))
    return fmt::format("is not {}", kThisSystem.library_kind);
  if (ours && ours->architecture && its->architecture && its->architecture != ours->architecture) {
    return fmt::format("has the wrong architecture: it is built for {}, and this program for {}",
                       *its->architecture, *ours->architecture);
  }
  return std::nullopt;
}

}  // namespace ort_runner
