/* The parts of the JSON report. docs/reference/json.md lists its fields, which are promised. */
#pragma once

#include "base/json_writer.h"
#include "report/views.h"

/* Writes what every report starts with. Finish with json_end. */
yajl_gen json_begin_report(const Selection *selection, FILE *stream);

/* These add members to the object that is open. */
void json_metric(yajl_gen json, const Selection *selection);
void json_functions(yajl_gen json, const Selection *selection, const ViewOptions *options);
void json_function_fields(yajl_gen json, const Selection *selection, FunctionId id);
void json_amount(yajl_gen json, const Selection *selection, const char *key, int64_t value);
void json_layers(yajl_gen json, const Selection *selection, const int64_t values[LAYER_COUNT]);
void json_layer_costs(yajl_gen json, const Selection *selection, const Cost costs[LAYER_COUNT]);
void json_your_code(yajl_gen json, const Selection *selection);
void json_table(yajl_gen json, const char *key, const Table *table);
