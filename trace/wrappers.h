// Standing in front of a library's functions. A process can hold several major versions of a
// library, so each wrapper is exported once for each, under that version's name in exports.map.
#pragma once

#include <array>
#include <atomic>
#include <boost/preprocessor.hpp>
#include <string>
#include <tuple>
#include <vector>

namespace warpwatch::trace {

// The library that a caller was linked against.
struct Library {
  static constexpr size_t kMostVersions = 4;

  const char* file;     // How its name starts.
  const char* version;  // Of its symbols. Empty for a caller that asks for none.
  size_t index;
};

// What the loader would have bound the caller to without the tracer. Ends the program if there is
// nothing, as the loader would have.
void* require_real(const Library& library, const char* name);

// The files that calls were passed on to.
std::vector<std::string> serving_libraries();

// Looked up once, when the program first calls it and so has loaded it.
class RealFunction {
 public:
  void* in(const Library& library, const char* name) {
    std::atomic<void*>& found = found_.at(library.index);
    if (found == nullptr) found = require_real(library, name);
    return found;
  }

 private:
  std::array<std::atomic<void*>, Library::kMostVersions> found_ = {};
};

template <class Result, class... Parameters>
std::tuple<Parameters...> parameters_of(Result (*)(const Library&, Parameters...));

// The note for a function that is only timed.
template <class Function>
struct Ignoring;
template <class Result, class... Parameters>
struct Ignoring<Result(Parameters...)> {
  static void all(const Library& /*library*/, Parameters... /*arguments*/) {}
};

}  // namespace warpwatch::trace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARPWATCH_REAL(library, function)                                   \
  [](const ::warpwatch::trace::Library& of) {                               \
    static ::warpwatch::trace::RealFunction real;                           \
    return reinterpret_cast<decltype(&(function))>(real.in(of, #function)); \
  }(library)

// Exports `function`, which has `count` parameters. `note` has the same after a Library, and
// `around(name, note, call)` decides when it and the real function run. `file` is how the names of
// the library's files start.
#define WARPWATCH_WRAP(file, versions, function, count, around, note)                          \
  auto through_##function(const Library& library, WARPWATCH_PARAMETERS(count, note)) {         \
    using Function =                                                                           \
        decltype(function(BOOST_PP_ENUM_PARAMS(count, a)))(WARPWATCH_PARAMETERS(count, note)); \
    /* Does not compile if the header has other parameters. */                                 \
    using Declared = decltype(static_cast<Function*>(&function));                              \
    static RealFunction real;                                                                  \
    return around(                                                                             \
        #function, [&] { return note(library, BOOST_PP_ENUM_PARAMS(count, a)); },              \
        [&] {                                                                                  \
          return reinterpret_cast<Declared>(real.in(library, #function))(                      \
              BOOST_PP_ENUM_PARAMS(count, a));                                                 \
        });                                                                                    \
  }                                                                                            \
  BOOST_PP_SEQ_FOR_EACH_I(WARPWATCH_EXPORT_VERSION, (function, count, note, file),             \
                          ("")BOOST_PP_TUPLE_TO_SEQ(versions))

#define WARPWATCH_PARAMETERS(count, note) BOOST_PP_ENUM(count, WARPWATCH_PARAMETER, note)
#define WARPWATCH_PARAMETER(z, n, note) std::tuple_element_t<n, decltype(parameters_of(note))> a##n
#define WARPWATCH_EXPORT_VERSION(r, wrapper, index, version) \
  WARPWATCH_EXPORT_FLAT(index, BOOST_PP_TUPLE_ENUM(wrapper), version)
#define WARPWATCH_EXPORT_FLAT(...) WARPWATCH_EXPORT(__VA_ARGS__)
#define WARPWATCH_EXPORT(index, function, count, note, file, version)                  \
  extern "C" auto warpwatch_##function##_##index(WARPWATCH_PARAMETERS(count, note)) {  \
    return through_##function({file, version, index}, BOOST_PP_ENUM_PARAMS(count, a)); \
  }                                                                                    \
  asm(".symver warpwatch_" #function "_" #index                                        \
      ", " #function BOOST_PP_IF(index, "@" version, "@@WARPWATCH"));
// NOLINTEND(bugprone-macro-parentheses)
