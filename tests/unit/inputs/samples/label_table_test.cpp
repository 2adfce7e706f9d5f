#include "inputs/samples/label_table.hpp"

#include "unit/inputs/samples/sample_data.hpp"

namespace ort_runner::test::given {
namespace {

// The labels of three samples and where they were, or the error.
std::string labels_in(std::string_view text, const Words& files = {}) {
  try {
    const LabelTable table("l.csv", text, 3, files);
    Words labels;
    for (std::size_t i = 0; i < 3; ++i) {
      const Tensor label = table.at(i);
      labels.push_back(label.type() == kString ? label.strings().front()
                                               : fmt::format("{}", element_at(label, 0)));
    }
    return list_text(labels) + " from " + table.origin();
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(LabelTable, FindsTheColumnOfLabels) {
  EXPECT_EQ(labels_in("4\n0\n4\n"), "4, 0, 4 from 'l.csv'");
  EXPECT_EQ(labels_in("4,0,4"), "4, 0, 4 from 'l.csv'");
  EXPECT_EQ(labels_in("0;4,0\n1;0,0\n2;4,0\n"), "4, 0, 4 from column 2 of 'l.csv'");
  EXPECT_EQ(labels_in("predicted_class,digit\n1,4\n1,0\n1,4\n"),
            "4, 0, 4 from the column 'digit' of 'l.csv'");
  EXPECT_EQ(labels_in("\xEF\xBB\xBFweight,Label\r\n1,\"a, b\"\r\n1,cat\r\n1,cat\r\n"),
            "a, b, cat, cat from the column 'Label' of 'l.csv'");
}

TEST(LabelTable, TheNamesOfTheFilesDecideWhichRowIsWhose) {
  const Words files{"d/a.npy", "d/b.npy", "d/c.npy"};
  EXPECT_EQ(labels_in("c.png 7\na.png 5\nb.png 9\n", files),
            "5, 9, 7 from column 2 of 'l.csv', by the names of the files");
  EXPECT_EQ(
      labels_in("b/0.png 9\na/1.png 7\na/0.png 5\n", Words{"d/a/0.npy", "d/a/1.npy", "d/b/0.npy"}),
      "5, 7, 9 from column 2 of 'l.csv', by the names of the files");
  EXPECT_THAT(labels_in("c.png 7\na.png 5\nc.png 9\n", files),
              HasSubstr("line 3 of 'l.csv' names the file 'c.png', which"));
  EXPECT_THAT(labels_in("7\n5 a.png\n9 b.png\n", files),
              HasSubstr("line 1 of 'l.csv' names the file ''"));
}

TEST(LabelTable, RefusesWhatIsUnclear) {
  EXPECT_THAT(labels_in(""), HasSubstr("it has no rows"));
  EXPECT_THAT(labels_in("4\n0\n"), HasSubstr("has 2 labels, but the data has 3 samples"));
  EXPECT_THAT(labels_in("0\n4\n0\n4\n"), HasSubstr("If its first line is a heading"));
  EXPECT_THAT(labels_in("4,1\n0,1\n4,7\n"), HasSubstr("2 columns of 'l.csv' could hold"));
  EXPECT_THAT(labels_in("a,4\nb,\nc,4\n"), HasSubstr("line 2 of 'l.csv' has no label"));
  EXPECT_THAT(labels_in("a,4\nb,0\nc,4,1\n"), HasSubstr("line 3 has more cells"));
  EXPECT_THAT(labels_in("id,label\n2,4\n0,0\n1,4\n"), HasSubstr("Sort them"));
}

TEST(LabelTable, FilesOfOneNameAreToldApartByTheirFoldersOrRefused) {
  const Words files{"a/t/0.npy", "a/t/1.npy", "b/t/0.npy"};
  EXPECT_THAT(labels_in("b/t/0.png 9\n1.png 7\na\\t\\0.png 5\n", files),
              testing::StartsWith("5, 7, 9 from"));
  EXPECT_THAT(labels_in("1 b/t/0.png\n1 1.png\n0 a/t/0.png\n", files),
              testing::StartsWith("0, 1, 1 from"));
  EXPECT_THAT(labels_in("t/0.png 9\nt/1.png 7\nt/0.png 5\n", files),
              HasSubstr("'t/0.png', but 2 samples have that name"));
  EXPECT_EQ(labels_in("1\n0\n0\n", files), "1, 0, 0 from 'l.csv'");
}

TEST(LabelTable, ADamagedTableIsReadOrRefusedByName) {
  const Words files{"a.npy", "b.npy", "c.npy"};
  const std::string plain = "label;file\r\n7;\"c.png\"\r\n5;a.png\r\n9;b.png\r\n";
  std::string wide = "\xFF\xFE";
  for (const char letter : plain) wide += {letter, '\0'};
  std::mt19937 random(6);
  for (const std::string& text : {plain, wide}) {
    EXPECT_THAT(labels_in(text, files), testing::StartsWith("5, 9, 7 from"));
    for (int i = 0; i < 1500; ++i) {
      const std::string damaged = mutate(text, random);
      ASSERT_THAT(labels_in(damaged, files), HasSubstr("'l.csv'")) << printable(damaged);
    }
  }
}

}  // namespace
}  // namespace ort_runner::test::given
