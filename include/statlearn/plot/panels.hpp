#pragma once

#include <statlearn/plot/detail/panels.hpp>

namespace statlearn {

/// Figure panels(std::vector<Figure>, Index columns = 2, title = {});
///
/// Several figures as one, in rows of `columns`.
using detail::panels;

}  // namespace statlearn
