#include "formats/array_rows.hpp"

#include <fstream>

#include "core/bytes.hpp"
#include "formats/elements.hpp"

namespace ort_runner {

ArrayRows::ArrayRows(const MappedFile& file, std::string path, std::optional<ZipEntry> entry,
                     std::string name)
    : file_(&file), path_(std::move(path)), entry_(std::move(entry)), name_(std::move(name)) {
  try {
    start();
  } catch (const Malformed& problem) {
    throw damage(problem);
  }
}

Error ArrayRows::damage(const std::exception& problem) const {
  return bad_input("cannot read {}: {}. Save it again with numpy, as a plain array.", name_,
                   problem.what());
}

void ArrayRows::start() {
  ZipEntryReader& reader =
      entry_ ? reader_.emplace(file_->bytes(), *entry_) : reader_.emplace(file_->bytes());
  // One look at a mapped file can bring in megabytes of it, so its data is read instead.
  file_->release_pages();
  reader.fetch_with([stream = std::make_shared<std::ifstream>(path_, std::ios::binary),
                     first = file_->bytes().data()](std::string_view part, char* to) {
    const std::streamoff offset = part.data() - first;
    if (!stream->seekg(offset).read(to, static_cast<std::streamsize>(part.size()))) {
      throw Malformed("it was changed or removed while it was being read");
    }
  });
  const ElementType adopted = header_.type;
  header_ = read_npy_header([&](std::span<char> out) { reader.read(out); }, reader.remaining());
  header_.adopt(adopted);
  next_element_ = 0;
}

void ArrayRows::read(std::span<char> out) { reader_.value().read(out); }

Tensor ArrayRows::row(std::uint64_t index, const Shape& as) {
  const std::uint64_t first = index * element_count(as).value();
  constexpr std::uint64_t kLongestSkip = 64 << 10;
  try {
    if (header_.fortran_order) return from_fortran_order(first, as);
    if (first < next_element_) start();
    std::uint64_t gap = (first - next_element_) * header_.item_size;
    if (gap > 0 && reader_.value().jump(gap)) gap = 0;
    for (std::string skipped; gap > 0; gap -= skipped.size()) {
      skipped.resize(static_cast<std::size_t>(std::min(gap, kLongestSkip)));
      read(skipped);
    }
    NpyHeader part = header_;
    part.shape = as;
    Tensor tensor = read_npy_data([this](std::span<char> out) { read(out); }, part);
    next_element_ = first + tensor.count();
    return tensor;
  } catch (const Malformed& problem) {
    throw damage(problem);
  }
}

Tensor ArrayRows::from_fortran_order(std::uint64_t first, const Shape& as) {
  if (!held_) held_ = read_npy_data([this](std::span<char> out) { read(out); }, header_);
  Tensor part(header_.type, as);
  copy_elements(*held_, static_cast<std::size_t>(first), part, 0, part.count());
  return part;
}

}  // namespace ort_runner
