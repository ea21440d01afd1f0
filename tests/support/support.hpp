#pragma once

#include "support/assertions.hpp"
#include "support/datasets.hpp"
#include "support/matrices.hpp"
#include "support/models.hpp"
#include "support/rates.hpp"
#include "support/refitting.hpp"
#include "support/samples.hpp"
