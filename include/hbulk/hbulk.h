// The whole of the library's public surface. docs/library.md is the guide to it.
#pragma once

#include "hbulk/bench.h"
#include "hbulk/build.h"
#include "hbulk/bulk_writer.h"
#include "hbulk/compact.h"
#include "hbulk/copy.h"
#include "hbulk/diff.h"
#include "hbulk/hfile_reader.h"
#include "hbulk/hfile_writer.h"
#include "hbulk/import.h"
#include "hbulk/inspect.h"
#include "hbulk/interrupt.h"
#include "hbulk/load.h"
#include "hbulk/scan.h"
#include "hbulk/tables.h"
#include "hbulk/verify.h"
