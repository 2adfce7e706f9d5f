#include "experiment/outputs/tensor_store.hpp"

#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

std::vector<NamedTensor> letters(char letter, std::int64_t count) {
  std::vector<NamedTensor> tensors;
  tensors.push_back({"y", Tensor(ElementType::kUint8, {count})});
  std::ranges::fill(tensors[0].tensor.bytes(), letter);
  return tensors;
}

std::string next_letters(TensorStore& store) {
  const auto tensors = store.next();
  return {tensors.at(0).tensor.bytes().begin(), tensors.at(0).tensor.bytes().end()};
}

TEST(TensorStore, GivesBackLargeAndSmallTensorsAsOftenAsAsked) {
  const TemporaryFolder folder;
  TensorStore store(folder.path(), "the tensors");
  const std::vector<std::pair<char, int>> calls{{'a', 3},      {'b', 200'000}, {'c', 0},
                                                {'d', 40'000}, {'e', 40'000},  {'f', 5}};
  for (const auto& [letter, count] : calls) store.add(letters(letter, count));
  for (int pass = 0; pass < 2; ++pass) {
    store.rewind();
    for (const auto& [letter, count] : calls)
      EXPECT_TRUE(next_letters(store) == std::string(count, letter)) << letter;
  }
  store.clear();
  store.add(letters('z', 70'000));
  EXPECT_TRUE(next_letters(store) == std::string(70'000, 'z'));
}

TEST(TensorStore, AFaultOfTheDiskNamesWhatWasToBeKept) {
  const TemporaryFolder folder;
  TensorStore store(folder.write("a file", ""), "the tensors");
  EXPECT_THAT(error_of([&] { store.add(letters('a', 70'000)); }),
              AllOf(HasSubstr("the tensors could not be kept in"), HasSubstr("--output-dir")));
}

}  // namespace
}  // namespace ort_runner::test
