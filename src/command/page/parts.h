/* What the files that write a page's data share. Each part adds members to the open object. */
#pragma once

#include "analysis/mine.h"
#include "page/packet.h"
#include "page/page.h"

void put_frames(Packet *packet, const Selection *selection);
void put_tables(Packet *packet, const Selection *selection);
void put_changes(Packet *packet, const Page *page);

/* `path` is as in Page. */
void put_metrics(Packet *packet, const Selection *selection, const char *path);
void put_summary(Packet *packet, const Selection *selection, const char *path);

/* These take a selection in which every stack that any metric has is sampled. */
void put_machine_code(Packet *packet, const Selection *everything);
void put_vm_report(Packet *packet, const Selection *selection, const Selection *everything);

/* A function's name for a table, or "" if the whole name will do. The caller frees it. */
char *page_short_name(const Label *label);

/* What a line was mostly in, likewise shortened. The caller frees it. */
char *page_destination(const Selection *selection, Destination destination);
