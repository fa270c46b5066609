/* A listing's rows as a table. */
#pragma once

#include "annotate/listing.h"
#include "report/views.h"

typedef struct ListingStyle {
    bool is_text;   /* it gets rows that say where the next come from, and what is skipped */
    bool is_named;  /* each row says which listing it is of, for CSV */
    size_t context; /* rows around each that has a cost; SIZE_MAX for all */
} ListingStyle;

Table listing_table_open(const Selection *selection);

/* The table keeps nothing of the listing's. */
void listing_table_add(Table *table, const Selection *selection, const Listing *listing,
                       const ListingStyle *style);
