#include "tools/front_ends/script.h"

#include <unistd.h>

#include <bit>
#include <cctype>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/local_file.h"
#include "base/text.h"
#include "io/file_system.h"
#include "records/expression/tokens.h"
#include "records/text/text_stream.h"

namespace hbulk {

const Syntax* Syntax::Find(std::string_view wanted) const {
  const std::vector<const Syntax*> found = FindAll(wanted);
  return found.empty() ? nullptr : found[0];
}

std::vector<const Syntax*> Syntax::FindAll(std::string_view wanted) const {
  std::vector<const Syntax*> found;
  for (const Syntax& child : children) {
    if (child.kind == wanted) found.push_back(&child);
  }
  return found;
}

std::string Syntax::Value() const {
  if (text.size() < 2 || !std::string_view("'\"`").contains(text[0])) return text;
  std::string value;
  for (std::string_view rest = std::string_view(text).substr(1, text.size() - 2); !rest.empty();) {
    const char c = std::exchange(rest, rest.substr(1))[0];
    c == '\\' && text[0] != '`' && !rest.empty() ? AppendJavaEscape(rest, value)
                                                 : value.push_back(c);
  }
  return value;
}

std::optional<std::string> Syntax::ValueOf(std::string_view child) const {
  const Syntax* found = Find(child);
  return found == nullptr ? std::nullopt : std::optional(found->Value());
}

Status Syntax::WithPosition(const Status& status) const {
  return status.Within(StrFormat("line {}, column {}", line, column));
}

char ByteOfCharacter(std::string_view text) {
  const size_t size = std::countl_one(static_cast<uint8_t>(text[0]));
  if (size < 2 || size > 4 || size > text.size()) return text[0];
  uint32_t code = static_cast<uint8_t>(text[0]) & 0x7F >> size;
  for (const uint8_t c : text.substr(1, size - 1)) code = code << 6 | (c & 0x3F);
  // Java holds a character beyond 16 bits as two chars.
  return static_cast<char>(size == 4 ? (code - 0x10000) >> 10 : code);
}

Result<std::string> PathOfOnlyScript(std::span<const std::string> files, size_t texts) {
  if (files.size() + texts > 1 || (files.size() + texts == 0 && isatty(STDIN_FILENO) != 0))
    return UsageError("give one script, with -f FILE or -e TEXT, or on standard input");
  return texts > 0 ? "-e" : files.empty() ? "-" : files[0];
}

Result<Syntax> ReadScript(const std::string& path) {
  constexpr size_t kMaxSize = kMiB;
  std::atomic<uint64_t> bytes_read = 0;
  HB_ASSIGN(std::unique_ptr<InputStream> file, LocalFiles().OpenStream(path));
  HB_ASSIGN(const TextStream text, TextStream::Open(std::move(file), path, "utf-8", bytes_read));
  Syntax script{.text = std::string(kMaxSize + 1, '\0')};
  HB_ASSIGN(const size_t size, text.stream->Read(script.text));
  if (size > kMaxSize)
    return UsageError("{} is over the limit of {} for a script", path, FormatSize(kMaxSize));
  script.text.resize(size);
  if (path == "-" && Trim(script.text).empty())
    return UsageError("give one script, with -f FILE or -e TEXT, or on standard input");
  if (script.text.starts_with(kByteOrderMark)) script.text.erase(0, kByteOrderMark.size());
  return script;
}

std::string Substitute(
    std::string_view text, bool bare,
    const std::function<std::optional<std::string>(const std::string&)>& look_up) {
  std::string result;
  for (size_t dollar = 0; (dollar = text.find('$')) != std::string_view::npos;) {
    result += std::exchange(text, text.substr(dollar + 1)).substr(0, dollar);
    const bool braced = text.starts_with('{');
    const auto ends_name = [&](uint8_t c) {
      return std::isalnum(c) == 0 && c != '_' && !(braced && (c == ':' || c == '.' || c == '-'));
    };
    const std::string name(text.begin() + (braced ? 1 : 0),
                           std::find_if(text.begin() + (braced ? 1 : 0), text.end(), ends_name));
    const bool whole = braced ? text.substr(name.size() + 1).starts_with('}') : bare;
    const std::optional<std::string> value = whole ? look_up(name) : std::nullopt;
    result += value.value_or("$");
    if (value) text.remove_prefix(name.size() + (braced ? 2 : 0));
  }
  return result.append(text);
}

}  // namespace hbulk
