// Running the built programs as a user does.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/child.h"
#include "support/input_error.h"

namespace warpwatch::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

struct Ran {
  int status;  // 128 plus the signal, if one ended it.
  std::string output;
  std::string errors;
};

Ran run(const Command& command);

// Relative to the top of the build directory, and of the source.
std::string built(const std::string& path);
std::filesystem::path source(const std::string& path);
std::string read(const std::filesystem::path& path);

// True once the process has ended, waiting a few seconds for that.
bool ends(pid_t process);

template <class Exception = InputError>
auto fails_with(const std::string& message) {
  return ::testing::ThrowsMessage<Exception>(HasSubstr(message));
}

}  // namespace warpwatch::test
