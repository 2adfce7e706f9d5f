#include "analysis/tasks/task.hpp"

namespace ort_runner {

std::shared_ptr<const Task> find_task(const TaskEvidence& evidence) {
  using Finder = std::shared_ptr<Task> (*)(const TaskEvidence&);
  const std::vector<Finder> finders{};
  for (const Finder find : finders) {
    if (auto task = find(evidence)) return task;
  }
  return nullptr;
}

}  // namespace ort_runner
