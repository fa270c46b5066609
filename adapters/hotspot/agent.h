/*
 * A JVMTI agent, for what no sample shows: each pause, the names of stubs, and the class path. It
 * joins the VM as the launcher creates it, since the program could see an option or a variable.
 */
#pragma once

#include "process.h"

/* `launcher` is libjli, which `java` and the JDK's other commands start the VM with. */
void hotspot_agent_join_launcher(const SeamModule *launcher);

/* Says that the VM is one that the adapter can read. */
void hotspot_agent_allow(const Vm *vm);

bool hotspot_agent_has_launcher(void);
