#include "bench/families.h"

int main(int argc, char** argv) { return warpwatch::run(argc, argv, warpwatch::default_suite()); }
