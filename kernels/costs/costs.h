// The figures by which plans are ranked. scripts/tune fits them, and writes a table for each
// architecture. Unless a comment says otherwise, they are cycles, or instructions of a thread.
#pragma once

namespace warpwatch {

struct LaunchCosts {
  double start;
  // Bytes a cycle for each multiprocessor: if all share them, and if one works alone.
  double memory_rate, l2_rate, lone_rate;
  // Memory is slower by the share short_run / sqrt(a run's bytes + least_run).
  double short_run, least_run;
  double barrier_gap;  // The share of its time for which a lone block leaves the schedulers idle.
  double first_wave;   // The share of a wave's instructions that nothing overlaps.
};

struct SmallCosts {
  double alone, thread;
  double wide_step, narrow_step;  // For each byte of k.
};

// A latency is the cycles from one instruction of a lone warp to its next.
struct StreamingCosts {
  double alone, round_trip, latency;
  double thread, step;
};

struct DirectCosts {
  double alone, round_trip, latency;
  double thread, output, address, load, product_byte;
  double l1_line, l1_store;
  double l2_line, l2_store;  // In bytes, and as a share of a store's bytes.
};

struct TiledCosts {
  double start, alone, round_trip;
  double fill_rate;  // Bytes a cycle, of the first stage.
  double product, conversion, stage, piece, thread, output;
  double product_latency, copy_latency, end_latency;
  double overhang;  // The bytes that a column costs L2 if it does not start on a line.
};

// Of adding up a product's slices and parts.
struct SplitCosts {
  double round, sum_byte;
  double issued;  // The share of those for which it occupies a scheduler.
  double arrival, end, round_trip;
  double l2_traffic, read_rate;  // Bytes for each that a part writes; bytes a cycle.
};

struct ConvCosts {
  double product, pack_turn, pack_channel, tap, tap_filter, thread, output, slices;
  double turn, sum_latency, staging_latency;
  double l1_pixel;
  double l2_row, l2_output, overhang;  // In bytes.
};

struct Costs {
  LaunchCosts gemm_launch;
  SmallCosts small;
  StreamingCosts streaming;
  DirectCosts direct;
  TiledCosts tiled;
  SplitCosts split;
  LaunchCosts conv_launch;
  ConvCosts conv;
};

// Hopper's, if it has no table.
const Costs& costs_for(int architecture);

}  // namespace warpwatch
