#include "formats/zip.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "core/bytes.hpp"

namespace ort_runner {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

constexpr std::string_view kLocalHeader = "PK\x03\x04";
constexpr std::string_view kDirectoryEntry = "PK\x01\x02";
constexpr std::string_view kDirectoryEnd = "PK\x05\x06";
constexpr std::string_view kZip64DirectoryEnd = "PK\x06\x06";
constexpr std::string_view kZip64Locator = "PK\x06\x07";

constexpr std::size_t kDirectoryEndSize = 22;
constexpr std::size_t kZip64LocatorSize = 20;
constexpr std::size_t kLongestComment = 0xFFFF;
constexpr uint32_t kSeeZip64 = 0xFFFFFFFF;
constexpr uint16_t kStored = 0;
constexpr uint16_t kDeflated = 8;
constexpr uint16_t kEncryptedFlag = 1;
constexpr uint64_t kBestDeflateRatio = 1032;
// zlib counts in 32 bits.
constexpr std::size_t kLargestStep = std::size_t{1} << 30;

void expect_signature(std::string_view bytes, uint64_t offset, std::string_view signature) {
  if (slice(bytes, offset, signature.size()) != signature) {
    throw Malformed("a zip header is not where the archive says it is");
  }
}

std::size_t find_directory_end(std::string_view archive) {
  const std::size_t tail_size = std::min(archive.size(), kDirectoryEndSize + kLongestComment);
  const std::string_view tail = archive.substr(archive.size() - tail_size);
  // The comment may hold the signature too; the real record's own comment fits in the file.
  for (std::size_t at = tail.size(); at > 0;) {
    at = tail.rfind(kDirectoryEnd, at - 1);
    if (at == std::string_view::npos) break;
    const std::size_t comment = at + kDirectoryEndSize;
    if (comment <= tail.size() && read_at<uint16_t>(tail, at + 20) <= tail.size() - comment) {
      return archive.size() - tail_size + at;
    }
  }
  throw Malformed("its zip directory is missing, so it is truncated or not a zip archive");
}

std::string_view find_directory(std::string_view archive) {
  const std::size_t end = find_directory_end(archive);
  if (end >= kZip64LocatorSize &&
      archive.substr(end - kZip64LocatorSize).starts_with(kZip64Locator)) {
    const auto end64 = read_at<uint64_t>(archive, end - kZip64LocatorSize + 8);
    expect_signature(archive, end64, kZip64DirectoryEnd);
    return slice(archive, read_at<uint64_t>(archive, end64 + 48),
                 read_at<uint64_t>(archive, end64 + 40));
  }
  return slice(archive, read_at<uint32_t>(archive, end + 16), read_at<uint32_t>(archive, end + 12));
}

// The zip64 block holds, in this order, those values that did not fit in the entry itself.
void apply_zip64_block(std::string_view extra, ZipEntry& entry) {
  constexpr uint16_t kZip64Block = 1;
  while (extra.size() >= 4) {
    const std::string_view block = slice(extra, 4, read_at<uint16_t>(extra, 2));
    if (read_at<uint16_t>(extra, 0) == kZip64Block) {
      uint64_t position = 0;
      for (uint64_t* value : {&entry.size, &entry.compressed_size, &entry.header_offset}) {
        if (*value != kSeeZip64) continue;
        *value = read_at<uint64_t>(block, position);
        position += sizeof(uint64_t);
      }
      return;
    }
    extra.remove_prefix(4 + block.size());
  }
}

}  // namespace

std::vector<ZipEntry> list_zip(std::string_view archive) {
  constexpr std::size_t kFixedSize = 46;
  std::vector<ZipEntry> entries;
  for (std::string_view rest = find_directory(archive); !rest.empty();) {
    expect_signature(rest, 0, kDirectoryEntry);
    const auto name = slice(rest, kFixedSize, read_at<uint16_t>(rest, 28));
    const auto extra = slice(rest, kFixedSize + name.size(), read_at<uint16_t>(rest, 30));
    const std::size_t comment_offset = kFixedSize + name.size() + extra.size();
    const auto comment = slice(rest, comment_offset, read_at<uint16_t>(rest, 32));
    entries.push_back({.name = std::string(name),
                       .flags = read_at<uint16_t>(rest, 8),
                       .method = read_at<uint16_t>(rest, 10),
                       .crc = read_at<uint32_t>(rest, 16),
                       .compressed_size = read_at<uint32_t>(rest, 20),
                       .size = read_at<uint32_t>(rest, 24),
                       .header_offset = read_at<uint32_t>(rest, 42)});
    apply_zip64_block(extra, entries.back());
    rest.remove_prefix(comment_offset + comment.size());
  }
  return entries;
}

ZipEntryReader::ZipEntryReader(std::string_view archive, const ZipEntry& entry)
    : remaining_(entry.size), expected_crc_(entry.crc) {
  if ((entry.flags & kEncryptedFlag) != 0) throw Malformed("it is encrypted with a password");
  if (entry.method != kStored && entry.method != kDeflated) {
    throw Malformed("it is compressed with a method other than deflate, such as bzip2 or LZMA");
  }
  expect_signature(archive, entry.header_offset, kLocalHeader);
  const uint64_t data_offset = entry.header_offset + 30 +
                               read_at<uint16_t>(archive, entry.header_offset + 26) +
                               read_at<uint16_t>(archive, entry.header_offset + 28);
  input_ = slice(archive, data_offset, entry.compressed_size);
  const bool is_stored = entry.method == kStored;
  if (is_stored ? entry.size != input_.size() : entry.size / kBestDeflateRatio > input_.size()) {
    throw Malformed("its packed and unpacked sizes do not agree");
  }
  if (is_stored) return;
  stream_.reset(new z_stream{});
  if (inflateInit2(stream_.get(), -MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

void ZipEntryReader::EndStream::operator()(z_stream_s* stream) const {
  inflateEnd(stream);
  delete stream;
}

void ZipEntryReader::read(std::span<char> out) {
  if (out.size() > remaining_) throw Malformed("the data ends too early");
  remaining_ -= out.size();
  while (!out.empty()) {
    const std::span<char> step = out.first(std::min(out.size(), kLargestStep));
    if (stream_) {
      inflate_into(step);
    } else {
      take(step);
    }
    const auto* bytes = reinterpret_cast<const Bytef*>(step.data());
    if (expected_crc_) crc_ = crc32(crc_, bytes, static_cast<uInt>(step.size()));
    out = out.subspan(step.size());
  }
  if (remaining_ == 0 && crc_ != expected_crc_.value_or(crc_)) {
    throw Malformed("its checksum (CRC-32) is wrong, so the data is damaged");
  }
}

bool ZipEntryReader::jump(std::uint64_t count) {
  if (stream_) return false;
  input_.remove_prefix(slice(input_, 0, count).size());
  remaining_ -= count;
  expected_crc_.reset();
  return true;
}

void ZipEntryReader::take(std::span<char> out) {
  copy_(input_.substr(0, out.size()), out.data());
  input_.remove_prefix(out.size());
}

void ZipEntryReader::inflate_into(std::span<char> out) {
  constexpr std::size_t kPackedStep = 16 << 10;
  stream_->next_out = reinterpret_cast<Bytef*>(out.data());
  stream_->avail_out = static_cast<uInt>(out.size());
  while (stream_->avail_out > 0) {
    if (stream_->avail_in == 0) {
      packed_.resize(std::min(input_.size(), kPackedStep));
      take(packed_);
      stream_->next_in = reinterpret_cast<const Bytef*>(packed_.data());
      stream_->avail_in = static_cast<uInt>(packed_.size());
    }
    const int status = inflate(stream_.get(), Z_NO_FLUSH);
    const bool ended_in_time = status == Z_STREAM_END && stream_->avail_out == 0;
    if (status != Z_OK && !ended_in_time) throw Malformed("its compressed data is damaged");
  }
}

}  // namespace ort_runner
