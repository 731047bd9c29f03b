// The benchmark that runs a call. It has no axis that is at its default.
#pragma once

#include "schema/calls.h"
#include "schema/names.h"

namespace warpwatch {

ParsedName name_of(const ConvSpec& conv);
// `variant` is the interface that was called: "cublas" or "cublaslt".
ParsedName name_of(const MatmulSpec& matmul, const char* variant);
ParsedName name_of(const FftSpec& fft);
ParsedName name_of(const AttentionSpec& attention);

}  // namespace warpwatch
