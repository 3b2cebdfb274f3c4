#pragma once

#include "records/arrow/arrow_module.h"

namespace hbulk {

Result<std::unique_ptr<ColumnarWriter>> NewArrowWriter(ColumnarWriter::Options options,
                                                       OutputStream& out);

}  // namespace hbulk
