// The whole of the library's public surface. docs/library.md is the guide to it.
#pragma once

#include "hbulk/base/interrupt.h"
#include "hbulk/hfile/reader.h"
#include "hbulk/hfile/writer.h"
#include "hbulk/jobs/bench.h"
#include "hbulk/jobs/build.h"
#include "hbulk/jobs/bulk_writer.h"
#include "hbulk/jobs/compact.h"
#include "hbulk/jobs/inspect.h"
#include "hbulk/jobs/load.h"
#include "hbulk/jobs/scan.h"
#include "hbulk/jobs/verify.h"
