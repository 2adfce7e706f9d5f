#include "platform/scratch_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "platform/posix/variants.hpp"

namespace ort_runner {
namespace {

[[noreturn]] void throw_scratch_error(int number = errno) {
  throw std::system_error(number, std::generic_category());
}

}  // namespace

ScratchFile::ScratchFile(const std::filesystem::path& folder) {
  // Not O_TMPFILE, which older phones and many file systems lack.
  std::string path = folder / ".ort_runner-XXXXXX";
  file_ = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
  if (!file_) throw_scratch_error();
  ::unlink(path.c_str());
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file
void ScratchFile::append(std::string_view bytes) {
  if (!os::write_all(file_.get(), bytes)) throw_scratch_error();
}

void ScratchFile::read(std::uint64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got =
        ::pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) throw_scratch_error(got == 0 ? EIO : errno);
    offset += static_cast<std::uint64_t>(got);
    bytes = bytes.subspan(static_cast<std::size_t>(got));
  }
}

void ScratchFile::leave_memory() const {
  if (!os::write_out_and_uncache(file_.get())) throw_scratch_error();
}

}  // namespace ort_runner
