#include "bench/default_suite.h"

int main(int argc, char** argv) { return warpwatch::run(argc, argv, warpwatch::default_suite()); }
