// Protocol buffers as HBase frames them, in files and on the wire: each after its size as a varint.
#pragma once

#include "base/buffer.h"
#include "base/byte_reader.h"

namespace hbulk {

void AppendDelimited(const auto& message, Buffer& out) {
  const std::string bytes = message.SerializeAsString();
  out.AppendVarint(bytes.size());
  out.Append(bytes);
}

// Returns false if it is cut short, malformed, or lacks a required field.
bool TakeDelimited(ByteReader& in, auto& message) {
  const std::string_view bytes = in.Bytes(in.Varint());
  // The partial form keeps protobuf from logging.
  return in.ok() && message.ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
         message.IsInitialized();
}

}  // namespace hbulk
