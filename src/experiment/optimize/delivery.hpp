#pragma once

#include "core/text.hpp"
#include "model/folder/listing.hpp"
#include "spec/model_set.hpp"

namespace ort_runner {

// What --output is made of, and the writing of it.
class Delivery {
 public:
  // A folder gives a folder, unless it has one graph and `output` names an .onnx file.
  // Throws if `output` cannot hold the model.
  Delivery(const ModelSet& original, const std::string& output);

  // All files that it may write.
  std::vector<std::filesystem::path> targets() const;

  // Writes the model with these stages into a new folder, as it would lie at the output. Returns
  // its path there.
  std::filesystem::path write(const Words& stages, const std::filesystem::path& folder) const;

  // Of the graphs and the weights in what write() made.
  std::uint64_t bytes_of(const std::filesystem::path& written) const;

  // Moves what write() made to the output. What lay there goes to the written one's folder.
  void hand_over(const std::filesystem::path& written) const;

  const std::filesystem::path& output() const { return output_; }
  bool is_folder() const { return is_folder_; }

 private:
  std::filesystem::path graph_in(const std::filesystem::path& model, std::size_t stage) const;

  const ModelSet& original_;
  std::filesystem::path output_;
  bool is_folder_;
  std::string side_suffix_ = ".data";  // after a graph's name, for the file of its weights
  Words companions_;
};

// The small files that belong to the graphs of a folder, such as its tokeniser, from that folder.
Words companions_in(const std::filesystem::path& folder, const std::filesystem::path& graph,
                    const FolderReader& names_in = names_in_folder);

}  // namespace ort_runner
