/* What the files that write a page's data share. Each part adds members to the open object. */
#pragma once

#include "page/packet.h"
#include "page/page.h"

void put_tables(Packet *packet, const Selection *selection);
void put_metrics(Packet *packet, const Selection *selection);
void put_changes(Packet *packet, const Page *page);

/* These take a selection in which every stack that any metric has is sampled. */
void put_machine_code(Packet *packet, const Selection *everything);
void put_vm_report(Packet *packet, const Selection *selection, const Selection *everything);
