#include "inputs/sizes/expression.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/bytes.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

// Also bounds the depth of the recursion.
constexpr std::size_t kLongestExpression = 1000;

class Parser {
 public:
  Parser(std::string_view text, const std::function<double(std::string_view)>& size_of)
      : rest_(text), size_of_(size_of) {}

  double whole() {
    const double value = sum();
    if (!trim(rest_).empty()) fail();
    return value;
  }

 private:
  [[noreturn]] static void fail() { throw Malformed("not an expression"); }

  bool skip(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  double sum() {
    for (double value = term();;) {
      if (skip("+")) {
        value += term();
      } else if (skip("-")) {
        value -= term();
      } else {
        return value;
      }
    }
  }

  double term() {
    for (double value = factor();;) {
      if (skip("*")) {
        value *= factor();
      } else if (skip("//")) {
        value = std::floor(value / factor());
      } else if (skip("/")) {
        value /= factor();
      } else if (skip("%")) {
        value = std::fmod(value, factor());
      } else {
        return value;
      }
    }
  }

  double closed(double value) {
    if (!skip(")")) fail();
    return value;
  }

  double factor() {
    if (skip("-")) return -factor();
    if (skip("(")) return closed(sum());
    const auto ends_word = [](unsigned char c) {
      return std::isalnum(c) == 0 && c != '_' && c != '.' && c < 0x80;
    };
    const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, ends_word));
    if (word.empty()) fail();
    rest_.remove_prefix(word.size());
    if (skip("(")) return call(word);
    if (word.find_first_not_of("0123456789") != std::string_view::npos) return size_of_(word);
    return static_cast<double>(leading_number(word).value_or(0));
  }

  double call(std::string_view name) {
    const double first = sum();
    if (name == "floor") return closed(std::floor(first));
    if (name == "ceil" || name == "ceiling") return closed(std::ceil(first));
    if (!skip(",")) fail();
    if (name == "min" || name == "Min") return closed(std::min(first, sum()));
    if (name == "max" || name == "Max") return closed(std::max(first, sum()));
    fail();
  }

  std::string_view rest_;
  const std::function<double(std::string_view)>& size_of_;
};

}  // namespace

std::optional<double> evaluate(std::string_view text,
                               const std::function<double(std::string_view)>& size_of) {
  if (text.size() > kLongestExpression || text.find_first_of("+-*/%(") == std::string_view::npos)
    return std::nullopt;
  try {
    return Parser(text, size_of).whole();
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

}  // namespace ort_runner
