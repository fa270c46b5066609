/* Tells Seam where a Java program's sources may be. Both functions write over their argument. */
#pragma once

/* For `java Main.java`. `command` has the main class and the arguments. */
void hotspot_folders_of_command(char *command);

void hotspot_folders_of_class_path(char *class_path);
