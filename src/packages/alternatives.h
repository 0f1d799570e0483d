/* Names such as vim, awk and libblas.so.3, which only a package's postinst would have made. */
#pragma once

/*
 * Reads the script as text. For each "--install LINK NAME PATH" or "--slave ..." that is spelled
 * out, makes the link in the layer, unless the host or the layer has that name.
 */
void alternatives_link(const char *postinst, int layer_fd);
