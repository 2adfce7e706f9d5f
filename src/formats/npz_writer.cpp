#include "formats/npz_writer.hpp"

#include <zlib.h>

#include <utility>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "formats/npy.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using WritePiece = std::function<void(std::string_view)>;

template <class... Numbers>
std::string packed(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

// Stored entries, always in zip64 form, so that no size is a special case.
class ZipWriter final : public NpzWriter {
 public:
  explicit ZipWriter(StagedFile& file) : file_(file) {}

  void add(const std::string& name, const Tensor& tensor) override {
    add_entry(name, [&](const WritePiece& write_piece) { write_npy(tensor, write_piece); });
  }

  void add_stack(const std::string& name, std::size_t count,
                 const std::function<Tensor(std::size_t)>& tensor_at) override {
    const Tensor first = tensor_at(0);
    Shape shape = first.shape();
    shape.insert(shape.begin(), static_cast<std::int64_t>(count));
    add_entry(name, [&](const WritePiece& write_piece) {
      write_piece(npy_header(first.type(), shape));
      for (std::size_t i = 0; i < count; ++i) {
        bool is_header = true;
        write_npy(tensor_at(i), [&](std::string_view piece) {
          if (!std::exchange(is_header, false)) write_piece(piece);
        });
      }
    });
  }

  void finish() {
    const U64 start = offset_;
    write(directory_);
    // numpy knows an archive by its first bytes, which in an empty one must be the classic end.
    if (entries_ == 0) return write(packed(U32{0x06054B50}, U64{0}, U64{0}, U16{0}));
    write(packed(U32{0x06064B50}, U64{44}, kVersion, kVersion, U32{0}, U32{0}, entries_, entries_,
                 U64{directory_.size()}, start) +
          packed(U32{0x07064B50}, U32{0}, offset_, U32{1}) +
          packed(U32{0x06054B50}, U32{0}, U16{0xFFFF}, U16{0xFFFF}, kSeeZip64, kSeeZip64, U16{0}));
  }

 private:
  static constexpr U16 kVersion = 45;
  static constexpr U16 kUtf8Names = 0x800;
  static constexpr U16 kDate = 0x21;  // 1 January 1980, so that equal data gives equal files
  static constexpr U32 kSeeZip64 = 0xFFFFFFFF;

  // The contents are made twice, since their checksum comes first.
  void add_entry(const std::string& array, const std::function<void(const WritePiece&)>& contents) {
    const std::string name = array + ".npy";
    if (name.size() > U16{0xFFFF}) throw Malformed("a name is too long");
    uLong crc = 0;
    U64 size = 0;
    contents([&](std::string_view piece) {
      if (piece.empty()) return;  // zlib takes a null buffer as a request to start again
      crc = ::crc32_z(crc, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
      size += piece.size();
    });
    const std::string shared =
        packed(kVersion, kUtf8Names, U16{0}, U16{0}, kDate, static_cast<U32>(crc), kSeeZip64,
               kSeeZip64, static_cast<U16>(name.size()));
    directory_ += packed(U32{0x02014B50}, kVersion) + shared +
                  packed(U16{28}, U16{0}, U16{0}, U16{0}, U32{0}, kSeeZip64) + name +
                  packed(U16{1}, U16{24}, size, size, offset_);
    write(packed(U32{0x04034B50}) + shared + packed(U16{20}) + name +
          packed(U16{1}, U16{16}, size, size));
    contents([&](std::string_view piece) { write(piece); });
    ++entries_;
  }

  void write(std::string_view bytes) {
    file_.append(bytes);
    offset_ += bytes.size();
  }

  StagedFile& file_;
  U64 offset_ = 0;
  U64 entries_ = 0;
  std::string directory_;
};

}  // namespace

void write_npz(const std::string& path, const std::function<void(NpzWriter&)>& fill) {
  try {
    StagedFile file(path);
    ZipWriter zip(file);
    fill(zip);
    zip.finish();
    file.move_to(path);
  } catch (const Malformed& problem) {
    throw run_failed("cannot write '{}': {}", path, problem.what());
  }
}

void write_npz(const std::string& path, std::span<const NamedTensor> tensors) {
  write_npz(path, [&](NpzWriter& archive) {
    for (const NamedTensor& value : tensors) {
      if (value.container == Container::kAbsent) continue;
      archive.add(part_name(value.name, value.container, 0), value.tensor);
      for (std::size_t i = 0; i < value.rest.size(); ++i) {
        archive.add(part_name(value.name, value.container, i + 1), value.rest[i]);
      }
    }
  });
}

}  // namespace ort_runner
