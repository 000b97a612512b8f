// What --constant-data writes.
#pragma once

#include <string>

#include "hone/hone.h"

namespace hone::cli {

/// The buffer's bytes as they are to be uploaded. For a `path` that ends in ".json", its layout and bytes as JSON.
std::string constant_data_file(std::string_view path, DescriptorSlot place, const Result& result);

}  // namespace hone::cli
