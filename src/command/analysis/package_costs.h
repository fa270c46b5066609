/* Costs by package. A total counts each stack once. */
#pragma once

#include "analysis/flat.h"

typedef struct PackageCost {
    PackageId package;
    Cost self;
    int64_t total;
} PackageCost;

typedef ARRAY(PackageCost) PackageCosts;

/* The packages that have any cost and a listed function. The caller frees the array. */
PackageCosts package_costs_compute(const Selection *selection, SortKey key);
