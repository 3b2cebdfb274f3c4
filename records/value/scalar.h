// Values of the types that are not collections, between input text and the bytes that are stored.
#pragma once

#include <string_view>

#include "base/buffer.h"
#include "records/habits.h"
#include "records/value/schema.h"

namespace hbulk {

// How well some text suits a type, from best to worst.
enum class Conversion : uint8_t {
  kExact,
  kNull,   // The text is empty, and the type has no empty value.
  kLossy,  // The text fits only when rounded or cut short, as Hive would do.
  kUnfit,
};

// How a value is read and stored.
struct ValueEncoding {
  bool binary = false;     // As HBase's Bytes.toBytes makes it. Otherwise as Hive prints it.
  bool raw_input = false;  // A binary value comes as its bytes, and not in base64.
  const Habits* habits = &kOwnHabits;
};

bool HasBinaryForm(const Type& type);

// A short cut for common numbers and dates. Returns true only if `text` fits the type and already
// is its stored text form. False proves nothing.
bool IsStoredAsWritten(const Type& type, std::string_view text);

// Appends the stored form of `text`. After kNull and kUnfit, what it appended means nothing.
Conversion AppendStored(const Type& type, ValueEncoding encoding, std::string_view text,
                        Buffer& out);

// The reverse of AppendStored for a binary form. Returns false if the bytes are not of the type.
bool AppendBinaryAsText(const Type& type, std::string_view stored, Buffer& out);

}  // namespace hbulk
