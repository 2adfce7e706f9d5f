#include <zlib.h>

#include "fuzz/exercise.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

using Files = std::map<std::string, std::string>;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

std::string raw_deflate(const std::string& data) {
  uLongf size = compressBound(data.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(data.data()), data.size());
  return packed.substr(2, size - 6);  // without zlib's header and checksum
}

std::string make_zip(const Files& files, bool deflated, bool zip64, const std::string& comment) {
  const auto narrow = [&](std::size_t value) { return bytes_of<uint32_t>(zip64 ? ~0U : value); };
  std::string body;
  std::string directory;
  for (const auto& [name, data] : files) {
    const std::string packed = deflated ? raw_deflate(data) : data;
    const std::string extra =
        !zip64 ? ""
               : bytes_of<uint16_t>(1) + bytes_of<uint16_t>(24) + bytes_of<uint64_t>(data.size()) +
                     bytes_of<uint64_t>(packed.size()) + bytes_of<uint64_t>(body.size());
    const auto crc = crc32(0, reinterpret_cast<const Bytef*>(data.data()), data.size());
    directory += fmt::format("PK\1\2{}{}{}{}{}{}{}{}{}{}{}{}", std::string(6, '\0'),
                             bytes_of<uint16_t>(deflated ? 8 : 0), std::string(4, '\0'),
                             bytes_of<uint32_t>(crc), narrow(packed.size()), narrow(data.size()),
                             bytes_of<uint16_t>(name.size()), bytes_of<uint16_t>(extra.size()),
                             std::string(10, '\0'), narrow(body.size()), name, extra);
    // No sizes in the local header, as when an archive is written to a pipe.
    body += fmt::format("PK\3\4{}{}{}{}", std::string(22, '\0'), bytes_of<uint32_t>(name.size()),
                        name, packed);
  }
  std::string archive = body + directory;
  if (zip64) {
    const uint64_t end64 = archive.size();
    archive += "PK\6\6" + std::string(36, '\0') + bytes_of<uint64_t>(directory.size()) +
               bytes_of<uint64_t>(body.size());
    archive += "PK\6\7" + bytes_of<uint32_t>(0) + bytes_of(end64) + bytes_of<uint32_t>(1);
  }
  return archive + "PK\5\6" + std::string(8, '\0') + narrow(directory.size()) +
         narrow(body.size()) + bytes_of<uint16_t>(comment.size()) + comment;
}

Files random_files(std::mt19937& random) {
  Files files;
  for (unsigned count = 1 + (random() % 3); count > 0; --count) {
    std::string& data = files[fmt::format("dir/{}.npy", random())];
    data.resize(random() % 200);
    for (char& byte : data) byte = static_cast<char>(random() % 4);
  }
  return files;
}

TEST(ZipProperty, ReadsBackAnyArchive) {
  std::mt19937 random(3);
  for (unsigned round = 0; round < 200; ++round) {
    const Files files = random_files(random);
    const std::string comment =
        (round & 4) != 0 ? "PK\5\6 is how a zip archive ends, they say" : "";
    EXPECT_EQ(unzip(make_zip(files, (round & 1) != 0, (round & 2) != 0, comment)), files) << round;
  }
}

TEST(ZipProperty, DamageNeverYieldsOtherData) {
  std::mt19937 random(4);
  int refused = 0;
  for (unsigned round = 0; round < 2000; ++round) {
    const Files files = random_files(random);
    const std::string damaged =
        mutate(make_zip(files, (round & 1) != 0, (round & 2) != 0, ""), random);
    if (!accepts(unzip, damaged)) {
      ++refused;
      continue;
    }
    for (const auto& [name, data] : unzip(damaged)) {
      EXPECT_THAT(files, testing::Contains(testing::Pair(testing::_, data))) << round;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(Zip, RefusesASizeThatTheDataCannotHold) {
  const std::string archive = make_zip({{"a", "data"}}, true, false, "");
  ZipEntry entry = list_zip(archive).at(0);
  entry.size = uint64_t{1} << 40;
  EXPECT_THAT(error_of([&] { ZipEntryReader(archive, entry); }), HasSubstr("do not agree"));
}

}  // namespace
}  // namespace ort_runner::test
