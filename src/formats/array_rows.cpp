#include "formats/npz.hpp"

#include <algorithm>
#include <fstream>

#include "core/bytes.hpp"
#include "formats/elements.hpp"

namespace ort_runner {

std::string array_text(const std::string& path, const std::string& name) {
  return name.empty() ? fmt::format("'{}'", path)
                      : fmt::format("the array '{}' in '{}'", name, path);
}

auto ArrayRows::naming_damage(const auto& action) {
  try {
    return action();
  } catch (const Malformed& problem) {
    throw bad_input("cannot read {}: {}. Save it again with numpy, as a plain array.", name(),
                    problem.what());
  }
}

ArrayRows::ArrayRows(const MappedFile& file, std::string path, std::optional<ZipEntry> entry,
                     std::string name)
    : file_(&file), path_(std::move(path)), entry_(std::move(entry)), name_(std::move(name)) {
  naming_damage([&] { start(); });
}

void ArrayRows::start() {
  ZipEntryReader& reader =
      entry_ ? reader_.emplace(file_->bytes(), *entry_) : reader_.emplace(file_->bytes());
  // One look at a mapped file can bring in megabytes of it, so rows are read from a stream.
  if (reads_rows_) {
    reader.fetch_with([stream = std::make_shared<std::ifstream>(path_, std::ios::binary),
                       first = file_->bytes().data()](std::string_view part, char* to) {
      if (!stream->seekg(part.data() - first).read(to, std::ssize(part)))
        throw Malformed("it was changed or removed while it was being read");
    });
  }
  const ElementType adopted = header_.type;
  header_ = read_npy_header([&](std::span<char> out) { reader.read(out); }, reader.remaining());
  header_.adopt(adopted);
  next_element_ = 0;
  file_->release_pages();
}

Tensor ArrayRows::read(const NpyHeader& part) {
  return read_npy_data([this](std::span<char> out) { reader_.value().read(out); }, part);
}

Tensor ArrayRows::whole() {
  Tensor tensor = naming_damage([&] { return read(header_); });
  file_->release_pages();
  return tensor;
}

Tensor ArrayRows::row(std::uint64_t index, const Shape& as) {
  constexpr std::uint64_t kLongestSkip = 64 << 10;
  const std::uint64_t first = index * element_count(as).value();
  return naming_damage([&] {
    if (!std::exchange(reads_rows_, true) || first < next_element_) start();
    if (header_.fortran_order) {
      if (!held_) held_ = whole();
      Tensor part(header_.type, as);
      copy_elements(*held_, static_cast<std::size_t>(first), part, 0, part.count());
      return part;
    }
    std::uint64_t gap = (first - next_element_) * header_.item_size;
    if (gap > 0 && reader_.value().jump(gap)) gap = 0;
    for (std::string skipped; gap > 0; gap -= skipped.size()) {
      skipped.resize(static_cast<std::size_t>(std::min(gap, kLongestSkip)));
      reader_.value().read(skipped);
    }
    NpyHeader part = header_;
    part.shape = as;
    Tensor tensor = read(part);
    next_element_ = first + tensor.count();
    return tensor;
  });
}

}  // namespace ort_runner
