#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ort_runner {

// The processor that an ELF file is built for: "x86-64", "aarch64". Empty if it is not ELF.
std::optional<std::string> elf_architecture(std::string_view header);
std::optional<std::string> file_architecture(const std::string& path);

// Why this process cannot load the file, as the rest of a sentence: "does not exist".
// dlopen's own message for another processor's library is "No such file or directory".
std::optional<std::string> library_problem(const std::string& path);

}  // namespace ort_runner
