// Compiled to a cubin that a test reads. An index that is not known puts the array in local memory.
extern "C" __global__ void spills(float* data, int count, int index) {
  float copy[126];
  for (int i = 0; i < count; ++i) copy[i] = 2 * data[i];
  data[0] = copy[index];
}

extern "C" __global__ void sets(float* data) { data[0] = 1; }
extern "C" __global__ void sets_too(float* data) { data[0] = 1; }
