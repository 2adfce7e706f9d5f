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
      std::string& shown = labels.emplace_back(label.type() == kString ? label.strings()[0] : "");
      for (std::size_t at = 0; label.type() != kString && at < label.count(); ++at)
        shown += fmt::format("{}", element_at(label, at));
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

using testing::StartsWith;

TEST(LabelTable, AHeadingThatOnlyMentionsALabelDoesNotBeatOneThatIsIt) {
  for (const char* heading :
       {"actual,model_label", "ClassId,Roi.Y1", "y_true,y", "gold,label", "digit,model_class"}) {
    EXPECT_THAT(labels_in(fmt::format("{}\n4,4\n0,0\n4,7\n", heading)), StartsWith("4, 0, 4 from"))
        << heading;
  }
  for (const char* heading : {"label,y", "label,resnet_label"}) {
    EXPECT_THAT(labels_in(fmt::format("{}\n4,4\n0,0\n4,7\n", heading)), HasSubstr("2 columns of"))
        << heading;
  }
  for (const char* heading : {"label,label_count", "label,target_size"}) {
    EXPECT_THAT(labels_in(fmt::format("{}\n4,3\n0,5\n4,5\n", heading)), StartsWith("4, 0, 4 from"))
        << heading;
  }
  EXPECT_THAT(labels_in("y_min,y\n31,4\n17,0\n31,4\n"), StartsWith("4, 0, 4 from"));
  EXPECT_THAT(labels_in("size,fine_label\n31,4\n17,0\n31,4\n"), StartsWith("4, 0, 4 from"));
  EXPECT_THAT(labels_in("digit,resnet_label\n4,4\n0,0\n4,7\n"),
              HasSubstr("the column 'resnet_label', the column 'digit'"));
  EXPECT_THAT(labels_in("file,model_label\na.jpg,4\nb.jpg,0\nc.jpg,7\n"),
              HasSubstr("'model_label' is headed as a model's predictions"));
}

TEST(LabelTable, QuotesAndTabsInOtherCellsAreText) {
  for (const char* text :
       {"text\tlabel\na 5\" disk\t4\nb\t0\nc\t4\n", "text\tlabel\n\"open\t4\nb\t0\nshut\"\t4\n",
        "text\tlabel\n\"\t4\n\"\t0\n\"so\" it is\t4\n",
        "text\tlabel\n\"two\nlines\"\t4\n\"a\tb\"\t0\nc\t4\n",
        "text,label\na\tb,4\nc; d,0\n\"e\"\",\tf\",4\n",
        "My labels\n\nname;label\na;4\nb;0\nc;4\n"}) {
    EXPECT_EQ(labels_in(text), "4, 0, 4 from the column 'label' of 'l.csv'") << text;
  }
  EXPECT_THAT(labels_in("text,label\n\"a\nb\",4\nc,\nd,4\n"), HasSubstr("line 4 of"));
}

TEST(LabelTable, AScoreMayBeTheTruth) {
  EXPECT_THAT(labels_in("file,score,rater\na.jpg,4,1\nb.jpg,0,2\nc.jpg,4,2\n"),
              HasSubstr("the column 'score' could hold them as well as the column 'rater'"));
  EXPECT_THAT(labels_in("label,score\n4,0.9\n0,0.8\n4,0.9\n"), StartsWith("4, 0, 4 from"));
}

TEST(LabelTable, ATabInEveryRowNeedNotBeTheSeparator) {
  for (const char* text :
       {"a\tb,4\nc\td,0\ne\tf,4\n", "a,\t4\nb,\t0\nc,\t4\n", "\"a\tb\",4\n\"c\td\",0\n\"e\tf\",4\n",
        "a,b\t4\nc,d\t0\ne,f\t4\n", "a\t4,0\nb\t0,0\nc\t4,0\n"}) {
    EXPECT_EQ(labels_in(text), "4, 0, 4 from column 2 of 'l.csv'") << text;
  }
  EXPECT_THAT(labels_in("a\tb,cat\nc\td,dog\ne\tf,cat\n"), HasSubstr("both a tab and ','"));
}

TEST(LabelTable, ReadsOneHotRows) {
  for (const char* text :
       {"0,0,1\n1,0,0\n0,0,1\n", "0,1,2\n0,0,1\n1,0,0\n0,0,1\n", "0.0 0.0 1.0\n1 0 0\n0 0 1\n",
        "id,ant,bee,cat\n7,False,False,True\n5,True,False,False\n9,False,False,True\n",
        "class_1,class_2,class_3\n0,0,1\n1,0,0\n0,0,1\n",
        "label\n\"[0, 0, 1]\"\n\"[1, 0, 0]\"\n\"[0, 0, 1]\"\n"}) {
    EXPECT_THAT(labels_in(text), StartsWith("001, 100, 001 from")) << text;
  }
  EXPECT_THAT(labels_in("y_1,y_10,y_2\n0,0,1\n1,0,0\n0,1,0\n"), StartsWith("2, 1, 10 from"));
  EXPECT_THAT(labels_in("c2,,c0,c1\n1,,,\n,,1,\n,,,1\n"), StartsWith("2, 0, 1 from"));
  EXPECT_THAT(labels_in("gold,silver,tin\n0,0,1\n1,0,0\n0,1,0\n"), StartsWith("001, 100, 010"));
  EXPECT_THAT(labels_in("y,is_hard\n0,1\n1,0\n1,1\n"), StartsWith("0, 1, 1 from"));
  EXPECT_THAT(labels_in("label,is_hard\n0,1\n1,0\n0,1\n"), StartsWith("0, 1, 0 from"));
  EXPECT_THAT(labels_in("0,0,1\n1,1,0\n0,0,1\n"), HasSubstr("line 2 of 'l.csv' marks 2 classes"));
}

TEST(LabelTable, AFileMayBeNamedAsThePictureThatItWasMadeFrom) {
  const Words files{"d/a.jpg.npy", "d/b.1.npy", "d/c.npy"};
  for (const char* text : {"val\\c.jpg,7\nval\\a.jpg,5\nval\\b.1.jpg,9\n", "C.JPG,7\nA,5\nB.1,9\n",
                           "c.jpg.npy,7\na.jpg.npy,5\nb.1.npy,9\n"}) {
    EXPECT_THAT(labels_in(text, files), StartsWith("5, 9, 7 from")) << text;
  }
  EXPECT_THAT(labels_in("a.png,7\nA.jpg,5\na.jpg,9\n", {"A.jpg.npy", "a.jpg.npy", "a.png.npy"}),
              StartsWith("5, 9, 7 from"));
}

TEST(LabelTable, OneNameThatMatchesNoFileIsAnError) {
  const Words files{"a.npy", "b.npy", "c.npy"};
  for (const char* text : {"x.jpg,7\na.jpg,5\nb.jpg,9\n", "file,label\na.jpg,5\nx.jpg,7\nb.jpg,9\n",
                           "label,file\n5,a\n9,b\n7,x.jpg\n"}) {
    EXPECT_THAT(labels_in(text, files),
                HasSubstr("'x.jpg', which is not in the data, and no row names 'c.npy'"))
        << text;
  }
  EXPECT_THAT(labels_in("x.jpg,7\ny.jpg,5\nz.jpg,9\n", files), HasSubstr("remove that column"));
  EXPECT_THAT(labels_in("file,label\na.jpg,5\nc.jpg,7\n", files),
              HasSubstr("no row names 'b.npy'"));
  EXPECT_THAT(labels_in("id,label\n17,5\n40,9\n23,7\n", {"17.npy", "23.npy", "41.npy"}),
              HasSubstr("names the file '40'"));
  EXPECT_THAT(labels_in("row,label\n1,5\n2,9\n3,7\n", {"0.npy", "1.npy", "2.npy"}),
              StartsWith("5, 9, 7 from"));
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
