#pragma once

#include <cstddef>
#include <string>

namespace warpwatch {

// The unit that does a job's arithmetic, which sets its roofline. The floating-point tensor types
// are summed in fp32.
enum class Arithmetic { kFp32, kFp64, kTensorTf32, kTensor16, kTensor8, kTensorInt8 };

struct Card {
  int index = 0;
  std::string name;
  std::string pci_bus_id;
  int capability = 0;  // 90 for 9.0.
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  double clock_hz = 0;
  double memory_clock_hz = 0;
  size_t memory_bytes = 0;
  size_t l2_bytes = 0;
  bool ecc = false;
  bool watchdog = false;
  std::string uuid = {};  // As nvidia-smi -L prints it.
  int memory_bus_bits = 0;
  bool mps = false;  // Its contexts are shared through the multi-process service.
};

// Dense, at the card's highest clock.
double peak_flops(const Card& card, Arithmetic arithmetic);
// Of its memory, in bytes a second.
double rated_bandwidth(const Card& card);

// Throws NoGpu, with the reason and the remedy, if there is no usable driver or card.
int count_gpus();
// Creates no context.
Card describe_card(int index);

}  // namespace warpwatch
