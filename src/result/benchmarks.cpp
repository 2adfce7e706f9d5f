#include "result/benchmarks.hpp"

#include "result/output_folder.hpp"

namespace ort_runner {

Benchmarks benchmarks_of(Result result) {
  if (auto* suite = std::get_if<Suite>(&result.body)) return std::move(suite->benchmarks);
  const ModelResult& model = result.first_run().model;
  Benchmarks one(1);
  one.front() = {.name = name_of_model(model.folder ? *model.folder + "/model" : model.file.path),
                 .kind = result.kind,
                 .created_at = std::move(result.created_at),
                 .command_line = std::move(result.command_line)};
  std::visit(
      [&]<class Held>(Held& held) {
        if constexpr (!std::is_same_v<Held, Suite>) one.front().body = std::move(held);
      },
      result.body);
  return one;
}

Result result_of(Benchmark benchmark) {
  return {
      .schema_version = kSchemaVersion,
      .kind = benchmark.kind,
      .created_at = std::move(benchmark.created_at),
      .command_line = std::move(benchmark.command_line),
      .body = std::visit([](auto& held) { return Result::Body(std::move(held)); }, benchmark.body)};
}

}  // namespace ort_runner
