#include "engine/failures.hpp"

#include "core/text.hpp"

namespace ort_runner {
namespace {

std::string advice_for_load_error(std::string_view message, std::string_view runtime_flag) {
  if (contains(message, "IR version") || contains(message, "official support for domain")) {
    return fmt::format(
        "The model's IR version or opset is too new for this runtime. Export it for an older "
        "opset, or name a newer runtime with {}.",
        runtime_flag);
  }
  if (contains(message, "is not a registered function/op")) {
    return "If that is a custom operator, name its library with --custom-ops.";
  }
  if (contains(message, "Could not find an implementation")) {
    return fmt::format(
        "This runtime has no kernel for that operator and type. Try another with {}.",
        runtime_flag);
  }
  if (contains(message, "bad_alloc") || contains(message, "Failed to allocate")) {
    return "It does not fit in memory. Free some, or try a smaller or quantised model.";
  }
  return "Check the model with onnx.checker; --log-severity verbose shows how far loading got.";
}

}  // namespace

void require_nodes_on(const std::string& provider, const std::vector<Placement>& placement) {
  if (provider == "cpu") return;
  std::int64_t total = 0;
  for (const Placement& part : placement) {
    if (part.provider == provider && part.nodes > 0) return;
    total += part.nodes;
  }
  throw run_failed(
      "the provider {} took 0 of {} nodes, so nothing would run on it. It lacks these operators, "
      "types or shapes, or its driver did not start. Try --fix-dims, see --log-severity verbose, "
      "or "
      "use --provider cpu.",
      provider, total);
}

Error load_error(const LoadRequest& request, std::string_view version, std::string_view message,
                 std::string_view runtime_flag) {
  // The model has loaded once already by the time that it is saved.
  if (request.optimized_model_path) {
    return run_failed(
        "cannot save the optimised model: {}\nCheck that the disk has room. A graph that a "
        "provider compiled, or one over 2 GB, cannot be saved this way.",
        message);
  }
  return run_failed("ONNX Runtime {} cannot load the model: {}\n{}", version, message,
                    advice_for_load_error(message, runtime_flag));
}

Error inference_error(std::string_view message) {
  return run_failed(
      "the model does not run on these inputs: {}\nSet their sizes with --dim or --shape and "
      "their values with --value or --range, or give real ones with --input or --inputs.",
      message);
}

}  // namespace ort_runner
