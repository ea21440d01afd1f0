#pragma once

namespace statlearn {

/// The nonlinearity of a network's hidden units.
enum class Activation : char { relu, tanh };
constexpr const char* list_enumerators(Activation /*tag*/) { return "relu tanh"; }

}  // namespace statlearn
