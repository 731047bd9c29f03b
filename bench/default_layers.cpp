// Written as for --cases, so that a line can be copied and changed. A name, once released, stays.
#include "bench/default_layers.h"

#include <algorithm>

#include "harness/selection/cases_file.h"

namespace warpwatch {
namespace {

constexpr const char* kLayers = R"(
# Odd lengths in batched products: the scores and values of 197 and 577 patches.
Matmul cublas type=bf16 trans=tn m=197 n=197 k=64 batch=384
Matmul cublas type=bf16 trans=nn m=64 n=197 k=197 batch=384
Matmul cublas type=fp16 trans=tn m=577 n=577 k=64 batch=128
# Linear layers: with a bias, a slice of a fused projection, and a weight's gradient that adds up.
Matmul cublaslt type=bf16 trans=tn m=3072 n=6304 k=768 epilogue=bias,gelu_bias workspace=1M
Matmul cublas type=bf16 trans=nt m=1024 n=1024 k=4096 lda=3072 beta=1
Matmul cublas type=bf16 trans=nt m=4096 n=4096 k=2048 output=fp32
Matmul cublaslt type=fp8 trans=tn m=4096 n=2048 k=4096 scales=tensor
Matmul cublas type=fp32,fp64,complex64 trans=nt m=500 n=2000 k=32
# A video's frame, a spectrogram, and channels that take turns.
Fft c2c,r2c dims=2 length=480x640 batch=1
Fft c2c,r2c type=fp64 dims=1 length=4096 batch=8
Fft r2c dims=1 length=400 batch=3000
Fft c2c dims=2 length=256 batch=8 stride=8
Fft plan_r2c,plan_c2r dims=1 length=1000 batch=4096
)"
#ifdef WARPWATCH_HAS_CUDNN
                                R"(
# Stems: ResNet's and ConvNeXt's.
ConvLayer cudnn pass=forward,filter_grad type=bf16 layout=nhwc batch=32 channels=3 size=224 filters=64 filter_size=7 stride=2
ConvLayer cudnn pass=forward type=bf16 layout=nchw batch=32 channels=3 size=224 filters=64 filter_size=7 stride=2
ConvLayer cudnn pass=forward,filter_grad type=bf16 layout=nhwc batch=32 channels=3 size=224 filters=96 filter_size=4 stride=4 padding=0
# Patch embeddings, of images and of video.
ConvLayer cudnn pass=forward,filter_grad type=bf16 layout=nchw batch=32 channels=3 size=224 filters=768 filter_size=16 stride=16 padding=0
ConvLayer cudnn pass=forward type=bf16 layout=nchw batch=64 channels=3 size=2x14x14 filters=256 filter_size=2x14x14 stride=2x14x14 padding=0 dims=3
# Audio: a Conformer's depthwise layer, and Whisper's first.
ConvLayer cudnn pass=forward,data_grad,filter_grad type=bf16 layout=nchw batch=8 channels=512 size=400 filters=512 filter_size=31 groups=512 dims=1
ConvLayer cudnn pass=forward type=fp16 layout=nchw batch=8 channels=80 size=3000 filters=768 filter_size=3 dims=1
ConvLayer cudnn pass=filter_grad type=fp32 layout=nchw batch=8 channels=64 size=32 filters=64 filter_size=3 dilation=2 deterministic=1
# Attention: a vision encoder, then a language model in training and in decoding.
Attention cudnn pass=inference type=fp16 batch=32 heads=12 length=197 head_size=64 layout=bshd
Attention cudnn pass=forward,backward type=bf16 batch=4 heads=16 kv_heads=4 length=2048 head_size=128 mask=causal
Attention cudnn pass=inference type=bf16 batch=8 heads=32 kv_heads=8 length=1 kv_length=4096 head_size=128
)"
#endif
    ;

}  // namespace

void add_default_layers(Suite& suite) {
  for (auto& [family, sweep] : parse_cases(suite, kLayers, "the default layers")) {
    // --autotune adds the twin of each that has one.
    const std::string twin = sweep.variants.front() + "_autotuned";
    if (std::ranges::count(family->variants, twin, &Variant::name) > 0)
      sweep.variants.push_back(twin);
    suite.families.at(family - suite.families.data()).sweeps.push_back(sweep);
  }
}

}  // namespace warpwatch
