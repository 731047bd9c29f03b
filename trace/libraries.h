// The libraries that the traced program has loaded.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace warpwatch::trace {

// Those whose file name starts so, in the order in which they were loaded.
std::vector<std::filesystem::path> loaded_libraries(std::string_view prefix = "");

// Their versions, as entries of a context.
std::map<std::string, std::string> describe_libraries();
// In words, if cuBLAS runs on the cuBLASLt of another version, which has the kernels.
std::string cublas_mixture();
// Likewise, if cuDNN's parts are from several folders.
std::string cudnn_mixture();

// The CUPTI that suits the program and the driver; empty if there is none.
std::string find_cupti();

}  // namespace warpwatch::trace
