#include <tuple>

#include "kernels/common/dispatch.h"
#include "kernels/conv/direct.cuh"

namespace warpwatch {

cudaError_t launch_conv_plan(const ConvView& conv, const ConvPlan& plan, cudaStream_t stream) {
  void (*kernel)(ConvView, ConvLayout) = nullptr;
  with_at_least<3, 5, 7>(conv.filter_size, [&](auto size) {
    with_index_in<kConvForms>(plan.form, [&](auto index) {
      constexpr int kSize = decltype(size)::value;
      constexpr ConvForm kForm = kConvForms[decltype(index)::value];
      kernel = conv.stride == 1 ? direct_conv<kSize, 1, kForm.lines, kForm.filters>
                                : direct_conv<kSize, 2, kForm.lines, kForm.filters>;
    });
  });
  const auto [layout, launch] = lay_out(conv, plan);
  return launch.run(kernel, stream, conv, layout);
}

cudaError_t launch_tuned_conv(const ConvView& conv, int multiprocessors, cudaStream_t stream) {
  if (!tuned_conv_supports(conv)) return cudaErrorNotSupported;
  CardLimits card{};
  if (const cudaError_t error = find_limits(multiprocessors, card); error != cudaSuccess)
    return error;
  const auto plan =
      remembered(std::tuple(conv.batch, conv.channels, conv.height, conv.width, conv.filters,
                            conv.filter_size, conv.padding, conv.stride, card),
                 [&] { return choose_conv_plan(conv, card, costs_for(card.architecture)); });
  return plan ? launch_conv_plan(conv, *plan, stream) : cudaErrorNotSupported;
}

}  // namespace warpwatch
