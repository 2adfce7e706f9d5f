#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct z_stream_s;

// Reads zip and zip64 archives whose entries are stored or deflated. Everything throws Malformed.
namespace ort_runner {

struct ZipEntry {
  std::string name;
  std::uint16_t flags = 0;
  std::uint16_t method = 0;
  std::uint32_t crc = 0;
  std::uint64_t compressed_size = 0;
  std::uint64_t size = 0;
  std::uint64_t header_offset = 0;
};

std::vector<ZipEntry> list_zip(std::string_view archive);

// Unpacks one entry piece by piece, into the caller's memory.
class ZipEntryReader {
 public:
  ZipEntryReader(std::string_view archive, const ZipEntry& entry);

  // Of bytes that are in no archive.
  explicit ZipEntryReader(std::string_view plain) : input_(plain), remaining_(plain.size()) {}

  // Has `copy` fetch each part of the archive, in place of a look at its memory.
  using Copy = std::function<void(std::string_view part, char* to)>;
  void fetch_with(Copy copy) { copy_ = std::move(copy); }

  std::uint64_t remaining() const { return remaining_; }

  // Fills `out`. The read that reaches the entry's end also verifies its checksum.
  void read(std::span<char> out);

  // Passes over bytes, and so gives up the checksum. False in a compressed entry, which cannot.
  bool jump(std::uint64_t count);

 private:
  struct EndStream {
    void operator()(z_stream_s* stream) const;
  };

  void take(std::span<char> out);
  void inflate_into(std::span<char> out);

  Copy copy_ = [](std::string_view part, char* to) { part.copy(to, part.size()); };
  std::vector<char> packed_;  // what the stream has been offered
  std::string_view input_;
  std::uint64_t remaining_;
  std::optional<std::uint32_t> expected_crc_;
  std::uint32_t crc_ = 0;
  std::unique_ptr<z_stream_s, EndStream> stream_;  // null for a stored entry
};

}  // namespace ort_runner
