#include "experiment/output_store.hpp"

#include "core/bytes.hpp"
#include "worker/protocol.hpp"

namespace ort_runner {

void OutputStore::add(const std::vector<NamedTensor>& outputs) {
  std::string body;
  Json::to_cbor(tensors_to_message(outputs), body);
  const std::uint64_t size = body.size();
  std::string head(sizeof size, '\0');
  std::memcpy(head.data(), &size, sizeof size);
  file_.append(head);
  file_.append(body);
  size_ += head.size() + size;
}

std::vector<NamedTensor> OutputStore::next(std::uint64_t& position) const {
  std::string head(sizeof(std::uint64_t), '\0');
  file_.read(position, head);
  std::string body(static_cast<std::size_t>(read_at<std::uint64_t>(head, 0)), '\0');
  file_.read(position + head.size(), body);
  position += head.size() + body.size();
  return tensors_from_message(Json::from_cbor(body));
}

void OutputStore::leave_memory() const {
  // Less disturbs nothing, and is not worth the wait for the disk.
  constexpr std::uint64_t kNoticeableBytes = 4 << 20;
  if (size_ >= kNoticeableBytes) file_.leave_memory();
}

}  // namespace ort_runner
