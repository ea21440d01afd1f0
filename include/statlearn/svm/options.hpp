#pragma once

#include <functional>
#include <variant>

#include <statlearn/core/types.hpp>

namespace statlearn {

/// With x and z two rows less the training mean:
enum class SvmKernel : char {
  rbf,         ///< exp(-gamma |x - z|^2)
  linear,      ///< x . z
  polynomial,  ///< (gamma x . z + offset)^degree
};
constexpr const char* list_enumerators(SvmKernel /*tag*/) { return "rbf linear polynomial"; }

/// One observation, as your own kernel gets it.
using KernelRow = Eigen::Map<const Vector>;

/// Your own kernel, of two rows as they were given. It is called from several threads at once.
using KernelFunction = std::function<double(const KernelRow&, const KernelRow&)>;

using AnyKernel = std::variant<SvmKernel, KernelFunction>;

}  // namespace statlearn
