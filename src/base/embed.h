/* Compiles a file in as the string `name`. The path starts at the top of the source. */
#pragma once

#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n.incbin \"" path "\"\n"      \
		".byte 0\n.popsection")
