#include "inputs/labels/label_source.hpp"

#include <fmt/ranges.h>

#include "unit/support/support.hpp"

namespace ort_runner::test::label_files {
namespace {

Words recordings() { return {"d/a 1.wav", "d/b.wav", "d/c.wav"}; }

// The three transcripts, or the error.
std::string transcripts_at(const std::string& path) {
  Words texts;
  const std::string error = error_of([&] {
    const auto labels = open_label_source(path, {3, recordings(), {}, true});
    for (std::size_t i = 0; i < 3; ++i) texts.push_back(labels->at(i, {}, {}).strings()[0]);
  });
  return error + fmt::format("{}", fmt::join(texts, "|"));
}

std::string transcripts_in(std::string_view text) {
  const TemporaryFolder folder;
  return transcripts_at(folder.write("labels.txt", text));
}

TEST(Transcripts, EachUsualFormGivesTheSameTexts) {
  for (const char* text : {
           "file,text\nc.wav,the text\na 1.wav,\"yes, no\"\nb.wav,007\n",
           "file,text\nc.wav,the text\na 1.wav,yes, no\nb.wav,007\nd.wav,unused\n",
           "\xEF\xBB\xBFpath\ttext\r\nb.mp3\t007\r\na 1.mp3\tyes, no\r\nc.mp3\tthe text",
           "c the text\na 1 yes, no\nb 007\n",
           "c.wav\tthe text\na 1.wav\tyes, no\nb.wav\t007\n",
           "c|The Text|the text\na 1|Yes|yes, no\nb|7|007\n",
           "<s> yes, no </s> (a 1)\n<s> 007 </s> (b)\n<s> the text </s> (c)\n",
           "yes, no\n007\nthe text\n",
           "text\nyes, no\n007\nthe text\n",
           R"({"audio_filepath": "b.wav", "duration": 1, "text": "007"}
              {"audio_filepath": "a 1.wav", "duration": 1, "text": "yes, no"}
              {"audio_filepath": "c.wav", "duration": 1, "text": "the text"})",
       }) {
    EXPECT_EQ(transcripts_in(text), "yes, no|007|the text") << text;
  }
  const TemporaryFolder folder;
  folder.write("a 1.txt", "yes,\r\nno\r\n");
  folder.write("B.TXT", "007");
  folder.write("more/19-198.trans.txt", "c the text\n");
  EXPECT_EQ(transcripts_at(folder.path().string()), "yes, no|007|the text");
}

TEST(Transcripts, RefusesWhatIsUnclear) {
  EXPECT_THAT(transcripts_in("b.wav one\nc.wav two\n"), HasSubstr("no transcript for 'd/a 1.wav'"));
  EXPECT_THAT(transcripts_in("b one\nc two\nb three\n"), HasSubstr("named before"));
  EXPECT_THAT(transcripts_in("u1 one\nu2 two\nu3 three\n"), HasSubstr("fit no file"));
  EXPECT_THAT(transcripts_in("file,text\nx.wav,a\ny.wav,b\nz.wav,c\n"), HasSubstr("no transcript"));
  EXPECT_THAT(transcripts_in("one\ntwo\n"), HasSubstr("has 2 transcripts"));
  EXPECT_THAT(transcripts_in("file,text,sentence\nb.wav,x,y\n"), HasSubstr("several columns"));
}

// A picture of 200 x 100 in the middle of an input of 100 x 100.
std::vector<double> boxes_at(const std::string& path, std::size_t sample) {
  const auto labels = open_label_source(path, {2, {"images/a.JPG", "images/b.jpg"}});
  return elements<double>(
      labels->at(sample, std::array{Shape{1, 3, 100, 100}}, Framing{200, 100, 0.5, 0.5, 0, 25}));
}

TEST(BoxLabels, YolosBoxesAndOutlinesFollowThePicture) {
  const TemporaryFolder folder;
  folder.write("a.txt", "3 0.5 0.5 0.25 0.5\r\n\r\n1 0 0 0.5 0.25 0.25 1\r\n");
  EXPECT_THAT(boxes_at(folder.path().string(), 0),
              ElementsAre(0, 0, 25, 100, 75, 100, 100, 0,  //
                          3, 37.5, 37.5, 62.5, 62.5, 0, 0, 0, 1, 0, 25, 50, 75, 0, 0, 0));
  EXPECT_EQ(boxes_at(folder.path().string(), 1).size(), 8U);
  folder.write("b.txt", "3 100 50 20 20\n");
  EXPECT_THAT(error_of([&] { boxes_at(folder.path().string(), 0); }), HasSubstr("line 1 of"));
}

TEST(BoxLabels, CocosBoxesHaveBothNumberingsWithoutNames) {
  const TemporaryFolder folder;
  const auto coco = [&](std::string_view second_picture) {
    return folder.write("coco.json", fmt::format(R"({{
      "images": [{{"id": 9, "file_name": "a.jpg", "width": 400, "height": 200}}, {}],
      "categories": [{{"id": 7, "name": "cat"}}, {{"id": 2, "name": "ant"}}],
      "annotations": [{{"image_id": 9, "category_id": 7, "bbox": [40, 40, 80, 120], "iscrowd": 1}}]
    }})",
                                                 second_picture));
  };
  EXPECT_THAT(boxes_at(coco(R"({"id": 4, "file_name": "b.jpg"})"), 0),
              ElementsAre(1, 0, 25, 100, 75, 100, 100, 1, 1, 10, 35, 30, 65, 1, 7, 0));
  const auto problem = [&](auto picture) { return error_of([&] { boxes_at(coco(picture), 1); }); };
  EXPECT_THAT(problem(R"({"id": 4, "file_name": "c.jpg"})"), HasSubstr("0 pictures called"));
  EXPECT_THAT(problem(R"({"id": 4, "file_name": "b.jpg", "width": 100, "height": 200})"),
              HasSubstr("stored rotated"));
  EXPECT_THAT(problem(R"({"file_name": "b.jpg"})"), HasSubstr("key 'id' not found"));
}

}  // namespace
}  // namespace ort_runner::test::label_files
