#include "model/tokens/detokeniser.hpp"

#include <algorithm>
#include <charconv>

#include "model/folder/config_file.hpp"
#include "model/tokens/unicode.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

// An ordered object would take quadratic time to read.
using LargeJson = nlohmann::json;

constexpr std::uint64_t kLargestVocabulary = 1 << 22;
constexpr std::string_view kWordMarker = "\u2581";

// How a vocabulary writes spaces and bytes.
enum class Spelling : std::uint8_t { kMarked, kByteLevel, kWordPiece, kWordEnds, kCharacters };

LargeJson read_large_json(const std::filesystem::path& path) {
  if (std::error_code absent; !is_regular_file(path, absent)) return {};
  // "merges" may be a token too, one level deeper.
  const auto is_needed = [](int depth, LargeJson::parse_event_t event, const LargeJson& value) {
    return event != LargeJson::parse_event_t::key || depth != 2 || value != "merges";
  };
  return LargeJson::parse(read_text(path).value_or(""), is_needed, false);
}

const LargeJson& part_of(const LargeJson& json, std::string_view key) {
  static const LargeJson absent;
  const auto found = json.find(key);
  return found == json.end() ? absent : *found;
}

void set_token(const LargeJson& number, const LargeJson& name, Words& names) {
  if (!number.is_number_unsigned() || number >= kLargestVocabulary || !name.is_string()) return;
  const auto place = number.get<std::size_t>();
  names.resize(std::max(names.size(), place + 1));
  names[place] = name.get<std::string>();
}

// {"name": number}, or Unigram's [["name", score]].
void add_tokens_of(const LargeJson& vocabulary, Words& names) {
  for (const auto& entry : vocabulary.items()) {
    const LargeJson& value = entry.value();
    if (vocabulary.is_object()) set_token(value, entry.key(), names);
    if (value.is_array() && !value.empty()) set_token(names.size(), value.front(), names);
  }
}

bool is_padding_token(std::string_view name) {
  return name == "<pad>" || name == "[PAD]" || name == "<blank>" || name == "<blk>";
}

// Files do not mark them all: Whisper's times, for one, or anything in a vocab.json.
bool is_special_token(std::string_view name) {
  static const Words known{"<s>", "</s>", "<unk>", "<mask>", "[UNK]", "[CLS]", "[SEP]", "[MASK]"};
  return is_padding_token(name) || std::ranges::count(known, name) > 0 ||
         (name.size() > 4 && name.starts_with("<|") && name.ends_with("|>"));
}

Spelling spelling_of(const LargeJson& decoder, const Words& names) {
  const std::string stated = decoder.dump();
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(names, [&](const auto& name) { return name.starts_with(start); });
  };
  if (contains(stated, "ByteFallback") || contains(stated, "Metaspace")) return Spelling::kMarked;
  if (contains(stated, "ByteLevel")) return Spelling::kByteLevel;
  if (contains(stated, "WordPiece")) return Spelling::kWordPiece;
  if (contains(stated, "BPEDecoder")) return Spelling::kWordEnds;
  if (has(kWordMarker)) return Spelling::kMarked;
  if (has("\u0120") && has("\u010A")) return Spelling::kByteLevel;
  return has("##") ? Spelling::kWordPiece : Spelling::kCharacters;
}

// A byte that prints in Latin-1 stands for itself, and the others count on from U+0100.
std::string bytes_behind(std::string_view name) {
  std::string bytes;
  for (const char32_t letter : code_points(name)) {
    if (letter > 0x143) return std::string(name);
    const char32_t place = letter - 0x100;
    char32_t hidden = place <= 0x20 ? place : place - 0x21 + 0x7F;
    if (letter == 0x143) hidden = 0xAD;
    bytes += static_cast<char>(letter < 0x100 ? letter : hidden);
  }
  return bytes;
}

std::string with_spaces_for(std::string_view marker, std::string name) {
  for (std::size_t at = 0; (at = name.find(marker, at)) != std::string::npos;)
    name.replace(at, marker.size(), " ");
  return name;
}

std::string piece_of(const std::string& name, Spelling spelling) {
  switch (spelling) {
    case Spelling::kByteLevel: return bytes_behind(name);
    case Spelling::kWordEnds: return with_spaces_for("</w>", name);
    case Spelling::kCharacters: return name == "|" ? " " : name;
    case Spelling::kWordPiece:
      if (name.starts_with("##")) return name.substr(2);
      return name.find_first_of(".,!?") == 0 ? name : " " + name;
    case Spelling::kMarked: break;
  }
  unsigned char byte = 0;
  const bool is_byte = name.size() == 6 && name.starts_with("<0x") && name.ends_with('>') &&
                       std::from_chars(&name[3], &name[5], byte, 16).ptr == &name[5];
  return is_byte ? std::string(1, static_cast<char>(byte)) : with_spaces_for(kWordMarker, name);
}

Words names_in_vocab(const std::filesystem::path& folder) {
  Words names;
  const LargeJson vocabulary = read_large_json(folder / "vocab.json");
  // A model of many languages has a vocabulary for each.
  const auto config = read_config(folder, "tokenizer_config.json");
  const LargeJson& of_language = part_of(vocabulary, config ? config->text("target_lang") : "");
  add_tokens_of(of_language.is_object() ? of_language : vocabulary, names);
  if (!names.empty()) add_tokens_of(read_large_json(folder / "added_tokens.json"), names);
  return names;
}

std::optional<Detokeniser> detokeniser_in(const std::filesystem::path& folder) {
  const LargeJson whole = read_large_json(folder / "tokenizer.json");
  Words names;
  add_tokens_of(part_of(part_of(whole, "model"), "vocab"), names);
  if (names.empty()) names = names_in_vocab(folder);
  if (names.empty()) return std::nullopt;

  const Spelling spelling = spelling_of(part_of(whole, "decoder"), names);
  for (const LargeJson& added : part_of(whole, "added_tokens"))
    set_token(part_of(added, "id"), part_of(added, "content"), names);
  Detokeniser read{.drops_first_space = spelling != Spelling::kByteLevel,
                   .is_of_characters = spelling == Spelling::kCharacters};
  for (const std::string& name : names) {
    if (!read.blank && is_padding_token(name)) read.blank = std::ssize(read.pieces);
    read.pieces.push_back(name.empty() || is_special_token(name) ? "" : piece_of(name, spelling));
  }
  for (const LargeJson& added : part_of(whole, "added_tokens")) {
    if (part_of(added, "special") == true) set_token(part_of(added, "id"), "", read.pieces);
  }
  return read;
}

}  // namespace

std::string Detokeniser::operator()(const Tokens& tokens) const {
  std::string bytes;
  for (const std::int64_t token : tokens) {
    if (token < 0) bytes += "\uFFFD";
    if (token >= 0 && token < std::ssize(pieces)) bytes += pieces[static_cast<std::size_t>(token)];
  }
  if (drops_first_space && bytes.starts_with(' ')) bytes.erase(0, 1);
  return utf8_of(code_points(bytes));
}

std::optional<Detokeniser> read_detokeniser(const ModelInfo& model,
                                            const std::optional<std::string>& folder) {
  if (auto named = folder ? detokeniser_in(*folder) : std::nullopt) return named;
  const auto own = std::filesystem::absolute(model.file.path).lexically_normal().parent_path();
  auto beside = detokeniser_in(own);
  return beside || own.filename() != kExportsFolder ? beside : detokeniser_in(own.parent_path());
}

}  // namespace ort_runner
