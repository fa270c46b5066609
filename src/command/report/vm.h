/* The VM report, which is a tree and not one table. */
#pragma once

#include "analysis/vm.h"
#include "report/json.h"

/* For CSV: the functions of every part, and with details their ranges. */
ViewBuilder view_vm;

void vm_write_text(const Selection *selection, const ViewOptions *options,
                   const Terminal *terminal);
void vm_write_json(yajl_gen json, const Selection *selection, const ViewOptions *options);

/* ---- What those share. The caller frees each table. ---- */

typedef struct VmTitle {
    const char *key;
    const char *text;
} VmTitle;

extern const VmTitle vm_part_titles[VM_PART_COUNT];
extern const VmTitle vm_group_titles[VM_GROUP_COUNT];

Table vm_general_table(const Selection *selection, const VmReport *report);
Table vm_part_table(const Selection *selection, const ViewOptions *options, const VmReport *report,
                    VmPartKind kind);
Table vm_group_table(const Profile *profile, const VmReport *report, VmGroup group);

/* When the recording began, as in ISO 8601. It is empty if that is unknown. */
Number vm_date(const Profile *profile);
