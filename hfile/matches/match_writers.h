// Writes a text and its matches in a codec's standard format, which any of its decoders reads. The
// text must be padded, and the matches must keep the promises of FindMatches.
#pragma once

#include "hfile/matches/match_finder.h"

namespace hbulk {

void AppendSnappy(std::string_view text, std::span<const Match> matches, Buffer& out);

// One LZ4 block, with no frame.
void AppendLz4(std::string_view text, std::span<const Match> matches, Buffer& out);

// One gzip member. No distance may be over kGzipWindow.
inline constexpr uint32_t kGzipWindow = 32 * kKiB;
void AppendGzip(std::string_view text, std::span<const Match> matches, Buffer& out);

}  // namespace hbulk
