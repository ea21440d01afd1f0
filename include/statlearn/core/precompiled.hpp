#pragma once

// STATLEARN_PRECOMPILED(declaration); names an instantiation of a function or class template that
// statlearn::compiled holds. For that target's users it is an `extern template`, so they compile
// none of it. Without that target it is nothing, and the template is instantiated where it is used.
// Each source in src/ includes what it depends on, redefines this as STATLEARN_INSTANTIATE, and
// then includes the headers whose instantiations it holds.

#ifdef STATLEARN_COMPILED
#define STATLEARN_PRECOMPILED(...) extern template __VA_ARGS__
#else
#define STATLEARN_PRECOMPILED(...) static_assert(true)
#endif

#define STATLEARN_INSTANTIATE(...) template __VA_ARGS__
