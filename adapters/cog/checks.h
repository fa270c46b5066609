/* Checks of a running VM's layouts. One that fails them gets native stacks and a message. */
#pragma once

#include "process.h"

void cog_refuse(CogProcess *process, const char *cause);

/* Returns false if the VM is refused, or does not run Smalltalk yet. */
bool cog_open(CogVm *vm, const SeamMemory *memory, CogProcess *process);

/* Checks the image once. Call it only while no object is being moved. */
bool cog_check_image(const CogVm *vm);

/* Only samples can show the layout of frames. This refuses a VM if most of its first ones fail. */
void cog_check_walk(CogProcess *process, bool has_succeeded);
