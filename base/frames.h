// Messages on a pipe, each with its size before it as a little-endian u64.
#pragma once

#include "base/buffer.h"
#include "base/errors.h"
#include "hbulk/file.h"

namespace hbulk {

// Returns false if the stream ends before the frame starts.
inline Result<bool> ReadFrame(InputStream& in, Buffer& frame) {
  constexpr uint64_t kMaxSize = 2 * kGiB;
  HB_ASSIGN(const size_t head, in.Read({frame.Resize(sizeof(uint64_t)), sizeof(uint64_t)}));
  if (head == 0) return false;
  const uint64_t size =
      head == sizeof(uint64_t) ? LoadUnaligned<uint64_t>(frame.data()) : UINT64_MAX;
  HB_ASSIGN(const size_t count, size > kMaxSize ? 0 : in.Read({frame.Resize(size), size}));
  if (count != size) return CorruptError("a message on the pipe is cut short or damaged");
  return true;
}

// Reads a frame that must be there.
inline Result<std::string> ReadText(InputStream& in) {
  Buffer frame;
  HB_ASSIGN(const bool is_there, ReadFrame(in, frame));
  if (!is_there) return CorruptError("a message on the pipe is missing");
  return std::string(frame.view());
}

inline Status WriteFrame(OutputStream& out, std::string_view bytes) {
  const uint64_t size = bytes.size();
  HB_TRY(out.Write({reinterpret_cast<const char*>(&size), sizeof(size)}));
  return out.Write(bytes);
}

}  // namespace hbulk
