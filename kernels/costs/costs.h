// The figures by which plans are ranked. scripts/tune fits them, and writes a table for each
// architecture. Unless a comment says otherwise, they are cycles, or instructions of a thread.
// A latency is the cycles from one instruction of a lone warp to its next, and a loss a share by
// which something takes longer.
#pragma once

namespace warpwatch {

struct LaunchCosts {
  double start;
  // Bytes a cycle for each multiprocessor: if all share them, and if one works alone.
  double memory_rate, l2_rate, lone_rate;
  double busy_memory, busy_block;  // Losses, with more than one wave.
  double barrier_gap;  // The share of its time for which a lone block leaves the schedulers idle.
};

struct SmallCosts {
  double alone, thread;
  double wide_step, narrow_step;  // For each byte of k.
};

struct StreamingCosts {
  double round_trip, thread, step;
};

struct DirectCosts {
  double round_trip, latency, line_latency;
  double thread, address, load, product_byte;
  double first_miss, first_wave;  // What cold caches add: in cycles, and in a lone block's times.
  double l1_line;
  double run_loss;                  // Over the root of the bytes that a block reads from one place.
  double output_loss, column_loss;  // For each that a thread has, if C or B is all of the traffic.
  double unfilled_loss;  // For each column, if stores leave as much of a sector as they fill.
  double stored_sector;  // Of the last wave.
  double part_loss;
  double l1_loss;  // For each line that a multiprocessor waits for at once.
};

struct TiledCosts {
  double round_trip;
  double product, stage, thread, output;
  double product_latency, chain_latency, copy_latency, end_latency;
  double conversion;  // Of an operand to double.
  double l1_byte;     // That a warp reads from shared memory.
  double overhang;    // The bytes that a column costs L2 if it does not start on a line.
  double run_loss;
  double full_loss, full_start;  // If the rings take all of the shared memory, and so most of L1.
  double two_stages;
};

// Of adding up a product's slices and parts.
struct SplitCosts {
  double round, sum_byte;
  double issued;  // The share of those for which it occupies a scheduler.
  double arrival, end, round_trip;
  double read_rate;  // Bytes a cycle.
};

struct ConvCosts {
  double product, pack_channel, tap_filter, store, slices;
  double sum_loss, pack_loss;  // For each that a thread has.
  double small_form, sum_latency, staging_latency;
  double exposed;  // The share of a wave's instructions that nothing overlaps.
  double l1_window, l1_weights, l1_conflict;
  double l2_row, l2_overhang;  // In bytes.
  double cut_row_loss, narrow_wait;
};

// What the compiler made of each of kGemmForms, in their order, as a factor on its time.
struct FormFactors {
  double small;
  double direct_1x1, direct_1x2, direct_2x1, direct_2x2, direct_2x4;
  double direct_4x1, direct_4x2, direct_4x4;
  double tiled_8x8, tiled_8x16, tiled_16x8, tiled_16x16, tiled_16x24;
  double tiled_32x8, tiled_32x16, tiled_32x24, tiled_32x32, tiled_80x16, tiled_80x32;
  double streaming_1x1, streaming_1x2, streaming_2x1, streaming_2x2;
};

// The small and streaming kernels also use the direct kernel's launch, cold caches and runs.
struct Costs {
  LaunchCosts direct_launch;
  SmallCosts small;
  StreamingCosts streaming;
  DirectCosts direct;
  LaunchCosts tiled_launch;
  TiledCosts tiled;
  SplitCosts split;
  LaunchCosts conv_launch;
  ConvCosts conv;
  FormFactors float_forms, double_forms;  // Last, as the fit holds these tighter.
};

// Hopper's, if it has no table.
const Costs& costs_for(int architecture);

}  // namespace warpwatch
