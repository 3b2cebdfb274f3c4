#pragma once

#include <memory>

#include "records/input_batch.h"
#include "records/text/text_source.h"

namespace hbulk {

// Returns a batch with the decoder for `format`. `source` must outlive the batch.
std::unique_ptr<InputBatch> NewTextBatch(TextSource& source, TextFormat format);

}  // namespace hbulk
