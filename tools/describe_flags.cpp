// Prints the flags for bundle.json. It runs where the bundle is built, whatever the target is.
#include <iostream>

#include "spec/settings_json.hpp"

int main() { std::cout << ort_runner::flags_json() << '\n'; }  // NOLINT(bugprone-exception-escape)
