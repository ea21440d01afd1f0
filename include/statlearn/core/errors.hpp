#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

#include <statlearn/core/types.hpp>

namespace statlearn {
namespace detail {

/// One part of a message. It is a plain value, so raising an error compiles to very little.
class MessagePart {
 public:
  MessagePart(const char* text) : text_(text) {}
  MessagePart(std::string_view text) : text_(text) {}
  MessagePart(const std::string& text) : text_(text) {}
  MessagePart(double value) : kind_(Kind::real), real_(value) {}
  MessagePart(std::integral auto value)
      : kind_(Kind::integer), integer_(static_cast<Index>(value)) {}

  void append_to(std::string& out) const {
    std::array<char, 32> digits{};
    char* end = digits.data();
    if (kind_ == Kind::real) {
      end = std::to_chars(end, end + digits.size(), real_).ptr;
    } else if (kind_ != Kind::text) {
      end = std::to_chars(end, end + digits.size(), integer_).ptr;
    }
    out.append(text_).append(digits.data(), end - digits.data());
  }

 private:
  enum class Kind : char { text, real, integer };
  Kind kind_ = Kind::text;
  std::string_view text_;
  double real_ = 0;
  Index integer_ = 0;
};

using MessageParts = std::initializer_list<MessagePart>;

[[gnu::cold]] inline std::string join(MessageParts parts) {
  std::string text;
  for (const MessagePart& part : parts) part.append_to(text);
  return text;
}

}  // namespace detail

/// A mistake in the call: a value that is not finite, sizes that disagree, an option out of range.
class InvalidInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A valid call that has no answer.
class FitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Run::on_progress returned false.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled by on_progress") {}
};

namespace detail {

/// An InvalidInput whose message counts rows within a copy of some of the caller's rows.
class CopiedRowError : public InvalidInput {
 public:
  using InvalidInput::InvalidInput;
};

template <class Error>
[[noreturn, gnu::cold, gnu::noinline]] void fail(MessageParts parts) {
  throw Error(join(parts));
}

/// Call in a catch block. The library's errors get `prefix` before their message, and other
/// exceptions are rethrown unchanged.
[[noreturn, gnu::cold]] inline void rethrow_with_context(std::string_view prefix) {
  try {
    throw;
  } catch (const CopiedRowError& error) {
    fail<CopiedRowError>({prefix, error.what()});
  } catch (const InvalidInput& error) {
    fail<InvalidInput>({prefix, error.what()});
  } catch (const FitError& error) {
    fail<FitError>({prefix, error.what()});
  }
}

}  // namespace detail
}  // namespace statlearn
