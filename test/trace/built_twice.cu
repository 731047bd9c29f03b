// Compiled to two cubins, as Triton builds one name with several settings.
extern "C" __global__ void softmax(float* data, int count, int index) {
#ifdef SPILL
  float copy[126];
  for (int i = 0; i < count; ++i) copy[i] = 2 * data[i];
  data[0] = copy[index];
#else
  data[index] = data[count];
#endif
}
